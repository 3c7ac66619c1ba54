# A stand-in that has UnixBench's layout and none of its tests.
pgms/count: src/count.c
	mkdir -p pgms
	gcc -O0 -o $@ $<
