"""What runs at selection time. Generated Python embeds this source, so it uses only the standard library."""
