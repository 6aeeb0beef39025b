package doctor_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestDoctorSaysHowAPersonIsFollowedAndWhatThatMisses(t *testing.T) {
	for want, arrange := range map[string]func(*rig){
		"ok pager can follow owner into other repositories, by their notifications": func(r *rig) {
			r.token(fakehub.Token{Scopes: []string{"repo"}})
		},
		"only by search, since github.token may not read notifications: that misses discussions": func(*rig) {},
		"problem github.token may neither read notifications nor search": func(r *rig) {
			r.github.Inject(fakehub.Fault{Path: "/search/*", Reply: fakehub.Status(http.StatusForbidden, "{}")})
		},
		"note the token's owner has no role in upstream/lib": func(r *rig) {
			r.github.AddRepo("upstream/lib", fakehub.Settings{})
			r.set("GITHUB_REPOS=owner/shop,upstream/lib")
		},
	} {
		inRig(t, func(r *rig) {
			arrange(r)
			if got := fmt.Sprint(r.check()); !strings.Contains(got, want) {
				r.Errorf("%q is missing from %s", want, got)
			}
		})
	}
}
