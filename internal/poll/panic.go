package poll

import (
	"fmt"
	"runtime/debug"
)

// catchPanic, when deferred, turns a panic into an error. The error leaves out the
// panic's value, which may quote an item.
func catchPanic(err *error) {
	if v := recover(); v != nil {
		*err = fmt.Errorf("panic with a value of type %T\n%s", v, debug.Stack())
	}
}
