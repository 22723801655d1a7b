"""C++ snippets to terms. `translate` is the way in, and `facts` is what comes out.

`syntax` parses, and `statements`, `calls` and `expressions` run the code on terms, both arms of each branch.
What LLVM's own functions do is in the tables of `models`.
"""
