package github_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/conform"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

const (
	apiURL  = "http://github.test"
	hookURL = "http://pager.test/github"
)

// A world is a client of the stand-in, as the owner of its one repository.
type world struct {
	*testing.T
	network sandbox.Network
	hub     *fakehub.Hub
	remote  *fakehub.Repo
	repo    item.Repo
	client  *github.Client
}

func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t}
		w.hub = fakehub.New(w.network.Client())
		conform.GitHub(t, w.hub)
		w.hub.AddToken(fakehub.Token{Value: "token", Login: "owner"})
		w.remote = w.hub.AddRepo("owner/app", fakehub.Settings{})
		w.repo = item.Repo{ID: w.remote.ID(), Name: "owner/app"}
		w.network.Handle("github.test", w.hub)
		var err error
		w.client, err = github.New(apiURL, "token", &w.network)
		w.must(err)
		test(w)
	})
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) closeIssue(issue *fakehub.Issue) error {
	_, err := w.client.Close(w.Context(), item.Item{Subject: item.Subject{
		Kind: item.KindIssue, Repo: w.repo, Facts: item.Facts{Thread: &item.Thread{Number: issue.Number()}},
	}})
	return err
}

func TestTheTokenFollowsNoRedirectToAnotherHost(t *testing.T) {
	inWorld(t, func(w *world) {
		w.network.Handle("elsewhere.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { w.Error("the other host was called") }))
		w.hub.Inject(fakehub.Fault{Reply: fakehub.Status(307, "{}", "Location", "http://elsewhere.test/user")})
		if _, err := w.client.Login(w.Context()); !github.HasStatus(err, 307) {
			w.Errorf("got %v, want the redirect as an error", err)
		}
	})
}

func TestAWriteFollowsARenameButNeverTurnsIntoARead(t *testing.T) {
	inWorld(t, func(w *world) {
		issue := w.remote.OpenIssue("visitor", "Title", "")
		w.hub.Inject(fakehub.Fault{Method: "PATCH", Times: 1, Reply: fakehub.Status(301, "{}", "Location", apiURL+"/repos/owner/app/issues/1")})
		if err := w.closeIssue(issue); !github.HasStatus(err, 301) {
			w.Errorf("got %v, want the 301 as an error", err)
		}
		w.remote.Rename("owner", "owner/renamed")
		if w.must(w.closeIssue(issue)); !issue.State().Closed {
			w.Error("the issue is open")
		}
	})
}

func TestEachFormOfRateLimitSaysWhenToTryAgain(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		for wait, reply := range map[time.Duration]func() http.HandlerFunc{
			20 * time.Minute: func() http.HandlerFunc { return fakehub.PrimaryLimit(status, time.Now().Add(20*time.Minute)) },
			7 * time.Second:  func() http.HandlerFunc { return fakehub.SecondaryLimit(status, 7*time.Second) },
			time.Minute:      func() http.HandlerFunc { return fakehub.SecondaryLimit(status, 0) },
		} {
			inWorld(t, func(w *world) {
				w.hub.Inject(fakehub.Fault{Times: 1, Reply: reply()})
				_, err := w.client.Login(w.Context())
				if at, _ := github.RetryAt(err); time.Until(at) != wait || github.Refusal(err) != nil {
					w.Errorf("%d: %v ends in %v, want a limit of %v", status, err, time.Until(at), wait)
				}
				time.Sleep(wait)
				_, err = w.client.Login(w.Context())
				w.must(err)
			})
		}
	}
}

func TestEachFormOfErrorBodyIsRead(t *testing.T) {
	for body, want := range map[string]string{
		`{"message":"No"}`:                                               "No",
		`{"message":"No","errors":"because"}`:                            "No: because",
		`{"message":"No","errors":["one","two"]}`:                        "No: one: two",
		`{"message":"No","errors":[{"message":"because"}]}`:              "No: because",
		`{"message":"No","errors":[{"field":"title","code":"missing"}]}`: "No: title missing",
		`<html>a proxy's page</html>`:                                    "Unprocessable Entity",
	} {
		inWorld(t, func(w *world) {
			w.hub.Inject(fakehub.Fault{Reply: fakehub.Status(422, body)})
			if _, err := w.client.Login(w.Context()); fmt.Sprint(err) != "GitHub answered 422: "+want {
				w.Errorf("%s: got %v, want %s", body, err, want)
			}
		})
	}
}

func TestAnExpiryOfThePresentTimeMeansNothing(t *testing.T) {
	for lasts, believed := range map[time.Duration]bool{time.Second: false, 48 * time.Hour: true} {
		inWorld(t, func(w *world) {
			expires := time.Now().Add(lasts)
			w.hub.AddToken(fakehub.Token{Value: "token", Login: "owner", Expires: expires})
			_, err := w.client.Login(w.Context())
			if w.must(err); w.client.Status().Expires.Equal(expires) != believed {
				w.Errorf("a token that lasts %v is taken to expire at %v", lasts, w.client.Status().Expires)
			}
		})
	}
}

func TestAHookIsMadeListedAndRedeliveredByItsNineteenDigitID(t *testing.T) {
	inWorld(t, func(w *world) {
		made, err := w.client.CreateHook(w.Context(), w.repo, hookURL, "secret")
		w.must(err)
		w.must(w.client.PingHook(w.Context(), w.repo, made.ID))
		hooks, err := w.client.Hooks(w.Context(), w.repo)
		w.must(err)
		if h := hooks[0]; !h.Active || !h.DeliversTo(hookURL) || h.Config.ContentType != "json" || h.Config.Secret == "" ||
			!slices.Equal(h.Events, github.Events(false)) || h.LastResponse.Code != http.StatusBadGateway {
			w.Errorf("the hook is listed as %+v", h)
		}

		hook := github.NamedHook{Hook: github.Hook{ID: made.ID}, RepoName: w.repo.Name}
		attempts, _, err := w.client.DeliveryAttempts(w.Context(), hook, "")
		w.must(err)
		w.must(w.client.Redeliver(w.Context(), hook, attempts[0].ID))
		if all := w.remote.Hooks()[0].Deliveries(); len(all) != 3 || all[1].ID != attempts[0].ID || all[2].GUID != all[1].GUID {
			w.Errorf("attempt %d was asked for, and the deliveries are %v", attempts[0].ID, all)
		}
	})
}

func TestAProbeTellsAMissingPermissionFromAFeatureThatIsOff(t *testing.T) {
	inWorld(t, func(w *world) {
		w.remote.Configure(func(s *fakehub.Settings) {
			s.Off = []fakehub.Permission{fakehub.DependabotAlerts, fakehub.CodeAlerts, fakehub.SecretAlerts}
		})
		w.hub.AddToken(fakehub.Token{Value: "token", Login: "owner", Lacks: []fakehub.Permission{fakehub.Actions, fakehub.Discussions}})
		gaps, err := w.client.Probe(w.Context(), w.repo)
		if w.must(err); len(gaps) != 2 || gaps[0].Permission != "discussions" || gaps[1].Permission != "actions" {
			w.Errorf("got the gaps %v, want discussions and actions", gaps)
		}
	})
}

func TestAnAppFromAManifestMintsOneTokenInAContextOfItsOwn(t *testing.T) {
	inWorld(t, func(w *world) {
		code, err := w.hub.SubmitManifest(`{"name":"My pager","url":"http://pager.test"}`)
		w.must(err)
		nobody, err := github.New(apiURL, "", &w.network)
		w.must(err)
		made, err := nobody.ConvertManifest(w.Context(), code)
		w.must(err)
		w.hub.Apps()[0].Install("owner")

		type mark struct{}
		var marked []string
		w.client, err = github.NewApp(apiURL, github.App{
			ID: made.ID, Key: made.Key, Minting: func(ctx context.Context) context.Context { return context.WithValue(ctx, mark{}, true) },
		}, transport(func(r *http.Request) (*http.Response, error) {
			if r.Context().Value(mark{}) != nil {
				marked = append(marked, r.URL.Path[strings.LastIndex(r.URL.Path, "/"):])
			}
			return w.network.RoundTrip(r)
		}))
		w.must(err)
		for range 3 {
			w.must(w.closeIssue(w.remote.OpenIssue("visitor", "Title", "")))
		}
		if want := []string{"/installation", "/access_tokens"}; !slices.Equal(marked, want) {
			w.Errorf("the calls in the minting context were %q, want %q", marked, want)
		}
		if expires := w.client.Status().Expires; !expires.IsZero() {
			w.Errorf("the App is taken to expire at %v", expires)
		}
	})
}

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }
