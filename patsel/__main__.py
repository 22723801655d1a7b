from patsel.cli import main

main()
