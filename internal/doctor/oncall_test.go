package doctor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

func TestDoctorNamesThoseInTheRotationWhoCannotBeReachedInPrivate(t *testing.T) {
	inRig(t, func(r *rig) {
		r.set("PEOPLE=1:owner,2:ada,3:bob", "ONCALL_PEOPLE=owner,ada,bob")
		r.telegram.Join(chat, fakegram.User{ID: 1, Name: "Owner"}, fakegram.User{ID: 2, Name: "Ada"})
		r.notInPrivate = []string{"Ada"}
		got := fmt.Sprint(r.check())
		for text, want := range map[string]bool{
			"note ada is in the rotation and cannot be reached in private": true,
			"problem bob is in the rotation and not in the main chat":      true,
			"owner is in the rotation":                                     false,
			"everyone in the rotation":                                     false,
		} {
			if strings.Contains(got, text) != want {
				r.Errorf("%q should be there: %t, in %s", text, want, got)
			}
		}
	})
}
