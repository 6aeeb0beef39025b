//go:build !linux && !darwin

package store

// diskHasLess does not know the free space here, so the first failed commit tells.
func diskHasLess(string, uint64) bool { return false }
