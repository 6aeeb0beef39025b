//go:build !linux && !darwin

package store

// freeSpaceBelow cannot find out the free space on this system. A full disk is noticed
// only when a commit fails.
func freeSpaceBelow(string, uint64) bool { return false }
