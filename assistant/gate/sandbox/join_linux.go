package sandbox

// Only a process with a single thread may enter a user namespace, and a Go program never has just
// one. So a helper whose name starts with "aiserve-joined-" enters its Loopback here, before the
// runtime starts. The namespaces are its descriptors 3 and 4.

/*
#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

__attribute__((constructor)) static void join_loopback(void) {
	static const char prefix[] = "aiserve-joined-";
	if (program_invocation_name == NULL || strncmp(program_invocation_name, prefix, sizeof prefix - 1) != 0) {
		return;
	}
	if (setns(3, CLONE_NEWUSER) != 0 || setns(4, CLONE_NEWNET) != 0) {
		perror("the sandbox could not be set up: the conversation's loopback");
		_exit(125);
	}
	close(3);
	close(4);
}
*/
import "C"
