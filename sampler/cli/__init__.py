"""One module a command of `dpscope`. Heavy imports wait until they are needed, so that help is instant."""
