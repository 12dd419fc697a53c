regions:
	notes: {}
