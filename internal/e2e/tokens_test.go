package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestATokenPagesThreeWeeksAheadAndOnTheDayEvenWithoutGitHub(t *testing.T) {
	t.Parallel()
	for _, reachable := range []bool{true, false} {
		t.Run(fmt.Sprint("GitHub answers: ", reachable), func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.setTokenExpiry(time.Now().Add(30 * day))
				r.advance(15 * time.Minute)
				if !reachable {
					r.network.Down(githubHost)
				}
				var sounds []int
				for _, days := range []time.Duration{8, 1, 19, 1} {
					r.restartAfter(days * day)
					sounds = append(sounds, r.soundCount())
				}
				wantEqual(r, "sounds with 22, 21, 2 and 1 days left", fmt.Sprint(sounds), "[0 1 1 2]")
				r.card("Replace github.token", "last day")

				r.network.Up(githubHost)
				r.setTokenExpiry(time.Now().AddDate(1, 0, 0))
				r.advance(15 * time.Minute)
				r.wantNoCard()
				r.wantText(r.transcript(), "It has been replaced")
			})
		})
	}
}

func TestARefusedTokenPagesOnce(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.github.RevokeToken("reviewer-token")
		r.advance(3 * time.Hour)
		r.card("Replace people.", "GitHub refuses it")
		wantEqual(r, "sounds", r.soundCount(), 1)
		wantEqual(r, "a run failed", r.health().Failure != nil, false)
	})
}

func TestAnExpiryHeaderThatHoldsThePresentTimeCausesNoReminder(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.github.Inject(fakehub.Fault{Path: "/user", Reply: func(w http.ResponseWriter, req *http.Request) {
			now := time.Now().UTC().Format("2006-01-02 15:04:05 MST")
			fakehub.Status(200, `{"login":"maintainer"}`, "GitHub-Authentication-Token-Expiration", now)(w, req)
		}})
		r.advance(time.Hour)
		wantEqual(r, "the chat", r.transcript(), "")
		wantEqual(r, "healthy", r.health().OK, true)
	})
}

func TestTheHeartbeatFollowsEachCompleteRunWhileHealthy(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		var beats atomic.Int32
		r.network.Handle("switch.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { beats.Add(1) }))
		inAnHour := func() int32 {
			beats.Store(0)
			r.advance(time.Hour)
			return beats.Load()
		}
		wantEqual(r, "beats while well", inAnHour(), 4)
		fix := r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		wantEqual(r, "beats while runs fail", inAnHour(), 0)
		fix()
		r.telegram.Kick(mainChat)
		wantEqual(r, "beats while runs complete but the chat refuses", inAnHour(), 0)
		wantEqual(r, "the URL is logged", strings.Contains(r.logs.String(), "secret-path"), false)
	}, "PAGER_HEALTH_HEARTBEAT_URL=http://switch.test/secret-path")
}

func TestATokenThatIsRefusedAgainPagesAgain(t *testing.T) {
	t.Parallel()
	for _, buttons := range [][]string{nil, {"Done"}} {
		t.Run(fmt.Sprint("pressed ", buttons), func(t *testing.T) {
			withTeam(t, func(r *rig) {
				r.github.RevokeToken("reviewer-token")
				r.advance(20 * time.Minute)
				r.press(r.card("GitHub refuses it"), buttons...)
				r.github.AddToken(fakehub.Token{Value: "reviewer-token", Login: "reviewer"})
				r.restartAfter(time.Minute)
				r.wantText(r.transcript(), "It has been replaced")
				r.github.RevokeToken("reviewer-token")
				r.restartAfter(7 * day)
				wantEqual(r, "sounds", r.soundCount(), 2)
				r.card("GitHub refuses it")
			})
		})
	}
}
