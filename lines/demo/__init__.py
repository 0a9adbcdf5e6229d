"""The demo's lines that compare and deliver, and what the demos of other apps share with them."""
