// A file of this name marks the directory as a back end, whose selector may then be missed.
