package main

import (
	"errors"
	"fmt"
)

// A target is a measured figure and the bound that it should keep.
type target struct {
	what      string
	got       float64
	bound     float64
	isMinimum bool
}

func atLeast(what string, got, bound float64) target {
	return target{what: what, got: got, bound: bound, isMinimum: true}
}

func atMost(what string, got, bound float64) target {
	return target{what: what, got: got, bound: bound}
}

func (t target) missed() bool {
	if t.isMinimum {
		return t.got < t.bound
	}
	return t.got > t.bound
}

// report prints the targets, and returns an error if any was missed.
func report(targets []target) (err error) {
	fmt.Println()
	for _, t := range targets {
		relation := "at most"
		if t.isMinimum {
			relation = "at least"
		}
		result := "met"
		if t.missed() {
			result = "MISSED"
			err = errors.New("a target was missed")
		}
		fmt.Printf("%-60s %8.2f  %-8s %7.2f  %s\n", t.what, t.got, relation, t.bound, result)
	}
	return err
}
