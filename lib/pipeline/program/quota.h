/* The CPU limit of a container or a cluster job, which OpenMP does not read. */
#ifndef CP_PROGRAM_QUOTA_H
#define CP_PROGRAM_QUOTA_H

/* The tightest quota, in whole CPUs rounded up, of the control groups listed in `membership`
 * and their ancestors, under either version of cgroups mounted at `root`. INT_MAX if none. */
int cp_cpu_quota(const char *membership, const char *root);

#endif
