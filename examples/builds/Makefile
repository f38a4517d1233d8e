# make CC=redzone-cc check
CFLAGS = -g -O2

main: main.o greet.o

check: main
	./main

.PHONY: check
