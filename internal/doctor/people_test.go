package doctor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/doctor"
)

func TestDoctorSaysWhoCanDoWhat(t *testing.T) {
	const team = "PEOPLE=1:ann,2:bob"
	for _, tc := range []struct {
		settings  []string
		withToken []int64
		want      []string // the start of each finding
	}{
		{nil, []int64{1}, []string{"ok: the only user can use every button"}},
		{[]string{team}, []int64{1}, []string{"ok: ann can use every", "note: bob cannot Approve, Request changes, Merge,"}},
		{[]string{team}, nil, []string{"problem: nobody can Approve"}},
		{[]string{team, "GITHUB_SHARED_MERGE=true"}, nil, []string{"note: ann, bob cannot Approve, Request changes, Deploy"}},
		{[]string{team, "READ_ONLY=true"}, nil, []string{"ok: read_only is on"}},
		{
			[]string{"PEOPLE=2:bob"}, []int64{2},
			[]string{"ok: bob can", "note: Telegram user 1 cannot", "note: pager knows no GitHub login for Telegram user 1"},
		},
	} {
		inRig(t, func(r *rig) {
			r.set(tc.settings...)
			cfg, err := config.Load("", r.environ)
			if err != nil {
				r.Fatal(err)
			}
			credential := func(id int64) (*github.Client, bool) { return nil, slices.Contains(tc.withToken, id) }
			got := doctor.WhoCanDoWhat(doctor.Input{Settings: cfg, Credential: credential})
			startsWith := func(f doctor.Finding, start string) bool {
				return strings.HasPrefix(fmt.Sprint(f.Level, ": ", f.Text), start)
			}
			if !slices.EqualFunc(got, tc.want, startsWith) {
				r.Errorf("with %q: got %+v, want %q", tc.settings, got, tc.want)
			}
		})
	}
}
