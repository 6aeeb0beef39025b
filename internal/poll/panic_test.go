package poll

import (
	"strings"
	"testing"
)

func TestAPanicIsToldByItsTypeAndStackAlone(t *testing.T) {
	got := func() (err error) {
		defer catchPanic(&err)
		panic("a private title")
	}().Error()
	if strings.Contains(got, "private title") || !strings.Contains(got, "type string") || !strings.Contains(got, "panic_test.go") {
		t.Errorf("the error is %q", got)
	}
}
