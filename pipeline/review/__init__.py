"""What the duty officer reads: the queue, dispatch, alerts and the health of the feeds."""
