"""What runs at selection time. The generated Python matcher embeds this source."""
