"""What `watch` and `trial` do to a running PyTorch model. It is imported only when one of them is called."""
