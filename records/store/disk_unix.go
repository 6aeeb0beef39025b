//go:build linux || darwin

package store

import "syscall"

// freeSpaceBelow reports whether the file's disk has fewer than size bytes free. It
// returns false if it cannot find out.
func freeSpaceBelow(path string, size uint64) bool {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(path, &disk); err != nil {
		return false
	}
	if disk.Blocks == 0 { // some file systems report no sizes
		return false
	}
	return disk.Bavail*uint64(disk.Bsize) < size
}
