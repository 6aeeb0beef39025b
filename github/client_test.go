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

// A fixture is a client of the stand-in, as the owner of its one repository.
type fixture struct {
	*testing.T
	network sandbox.Network
	hub     *fakehub.Hub
	remote  *fakehub.Repo
	repo    item.Repo
	client  *github.Client
}

func withFixture(t *testing.T, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{T: t}
		f.hub = fakehub.New(f.network.Client())
		conform.GitHub(t, f.hub)
		f.hub.AddToken(fakehub.Token{Value: "token", Login: "owner"})
		f.remote = f.hub.AddRepo("owner/app", fakehub.Settings{})
		f.repo = item.Repo{ID: f.remote.ID(), Name: "owner/app"}
		f.network.Handle("github.test", f.hub)
		var err error
		f.client, err = github.New(apiURL, "token", &f.network)
		f.must(err)
		test(f)
	})
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) closeIssue(issue *fakehub.Issue) error {
	_, err := f.client.Close(f.Context(), item.Item{Subject: item.Subject{
		Kind: item.KindIssue, Repo: f.repo, Facts: item.Facts{Thread: &item.Thread{Number: issue.Number()}},
	}}, item.Completed)
	return err
}

func TestTheTokenFollowsNoRedirectToAnotherHost(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.network.Handle("elsewhere.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			f.Error("the other host was called")
		}))
		f.hub.Inject(fakehub.Fault{Reply: fakehub.Status(307, "{}", "Location", "http://elsewhere.test/user")})
		if _, err := f.client.Login(f.Context()); !github.HasStatus(err, 307) {
			f.Errorf("got %v, want the redirect as an error", err)
		}
	})
}

func TestAWriteFollowsARenameButNeverTurnsIntoARead(t *testing.T) {
	withFixture(t, func(f *fixture) {
		issue := f.remote.OpenIssue("visitor", "Title", "")
		redirect := fakehub.Status(301, "{}", "Location", apiURL+"/repos/owner/app/issues/1")
		f.hub.Inject(fakehub.Fault{Method: "PATCH", Times: 1, Reply: redirect})
		if err := f.closeIssue(issue); !github.HasStatus(err, 301) {
			f.Errorf("got %v, want the 301 as an error", err)
		}
		f.remote.Rename("owner", "owner/renamed")
		f.must(f.closeIssue(issue))
		if !issue.State().Closed {
			f.Error("the issue is open")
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
			withFixture(t, func(f *fixture) {
				f.hub.Inject(fakehub.Fault{Times: 1, Reply: reply()})
				_, err := f.client.Login(f.Context())
				if at, _ := github.RetryAt(err); time.Until(at) != wait || github.Refusal(err) != nil {
					f.Errorf("%d: %v ends in %v, want a limit of %v", status, err, time.Until(at), wait)
				}
				time.Sleep(wait)
				_, err = f.client.Login(f.Context())
				f.must(err)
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
		withFixture(t, func(f *fixture) {
			f.hub.Inject(fakehub.Fault{Reply: fakehub.Status(422, body)})
			if _, err := f.client.Login(f.Context()); fmt.Sprint(err) != "GitHub answered 422: "+want {
				f.Errorf("%s: got %v, want %s", body, err, want)
			}
		})
	}
}

func TestAnExpiryOfThePresentTimeMeansNothing(t *testing.T) {
	for lasts, believed := range map[time.Duration]bool{time.Second: false, 48 * time.Hour: true} {
		withFixture(t, func(f *fixture) {
			expires := time.Now().Add(lasts)
			f.hub.AddToken(fakehub.Token{Value: "token", Login: "owner", Expires: expires})
			_, err := f.client.Login(f.Context())
			f.must(err)
			if f.client.Health().Expires.Equal(expires) != believed {
				f.Errorf("a token that lasts %v is taken to expire at %v", lasts, f.client.Health().Expires)
			}
		})
	}
}

func TestAHookIsMadeListedAndRedeliveredByItsNineteenDigitID(t *testing.T) {
	withFixture(t, func(f *fixture) {
		made, err := f.client.CreateHook(f.Context(), f.repo, hookURL, "secret")
		f.must(err)
		f.must(f.client.PingHook(f.Context(), f.repo, made.ID))
		hooks, err := f.client.Hooks(f.Context(), f.repo)
		f.must(err)
		if h := hooks[0]; !h.Active || !h.DeliversTo(hookURL) || h.Config.ContentType != "json" || h.Config.Secret == "" ||
			!slices.Equal(h.Events, github.Events(false)) || h.LastResponse.Code != http.StatusBadGateway {
			f.Errorf("the hook is listed as %+v", h)
		}

		hook := github.NamedHook{Hook: github.Hook{ID: made.ID}, RepoName: f.repo.Name}
		attempts, _, err := f.client.DeliveryAttempts(f.Context(), hook, "")
		f.must(err)
		f.must(f.client.Redeliver(f.Context(), hook, attempts[0].ID))
		if all := f.remote.Hooks()[0].Deliveries(); len(all) != 3 || all[1].ID != attempts[0].ID || all[2].GUID != all[1].GUID {
			f.Errorf("attempt %d was asked for, and the deliveries are %v", attempts[0].ID, all)
		}
	})
}

func TestAProbeTellsAMissingPermissionFromAFeatureThatIsOff(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.remote.Configure(func(s *fakehub.Settings) {
			s.Off = []fakehub.Permission{fakehub.DependabotAlerts, fakehub.CodeAlerts, fakehub.SecretAlerts}
		})
		lacks := []fakehub.Permission{fakehub.Actions, fakehub.Discussions}
		f.hub.AddToken(fakehub.Token{Value: "token", Login: "owner", Lacks: lacks})
		missing, err := f.client.MissingPermissions(f.Context(), f.repo)
		f.must(err)
		if len(missing) != 2 || missing[0].Permission != "discussions" || missing[1].Permission != "actions" {
			f.Errorf("got the missing permissions %v, want discussions and actions", missing)
		}
	})
}

func TestAnAppFromAManifestMintsOneTokenInAContextOfItsOwn(t *testing.T) {
	withFixture(t, func(f *fixture) {
		code, err := f.hub.SubmitManifest(`{"name":"My pager","url":"http://pager.test"}`)
		f.must(err)
		nobody, err := github.New(apiURL, "", &f.network)
		f.must(err)
		made, err := nobody.ConvertManifest(f.Context(), code)
		f.must(err)
		f.hub.Apps()[0].Install("owner")

		type mark struct{}
		var marked []string
		f.client, err = github.NewApp(apiURL, github.App{
			ID: made.ID, Key: made.Key,
			Minting: func(ctx context.Context) context.Context { return context.WithValue(ctx, mark{}, true) },
		}, transport(func(r *http.Request) (*http.Response, error) {
			if r.Context().Value(mark{}) != nil {
				marked = append(marked, r.URL.Path[strings.LastIndex(r.URL.Path, "/"):])
			}
			return f.network.RoundTrip(r)
		}))
		f.must(err)
		for range 3 {
			f.must(f.closeIssue(f.remote.OpenIssue("visitor", "Title", "")))
		}
		if want := []string{"/installation", "/access_tokens"}; !slices.Equal(marked, want) {
			f.Errorf("the calls in the minting context were %q, want %q", marked, want)
		}
		if expires := f.client.Health().Expires; !expires.IsZero() {
			f.Errorf("the App is taken to expire at %v", expires)
		}
	})
}

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }
