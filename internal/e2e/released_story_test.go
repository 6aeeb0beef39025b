package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

// This is the story that the first release lived through to write testdata/released.
// Tests play its GitHub side again, with the same times, ids and commits, so a change
// here needs the data made anew: see the README there.

const (
	releasedPublicChat = -1001000000002
	// releasedKey was edited out of a comment, but the release still stored and showed it.
	releasedKey = "sk_live_withdrawn"
)

func releasedPublicForum() fakegram.Chat {
	forum := fakegram.Forum(releasedPublicChat)
	forum.Username = "acme_public"
	return forum
}

// releasedStates are the names of repositories, each with every kind of item in that state.
var releasedStates = []string{"open", "later", "done", "ignored", "settled", "acknowledged"}

// releasedSettings is the pager.toml of the story. Each state has a person, for their token's item.
func releasedSettings() string {
	settings := fmt.Sprintf("later = ['1h', '3d']\n[control]\nrepo = 'maintainer/control'\nsecret = %q\n", controlSecret)
	settings += fmt.Sprintf("[[rules]]\nrepo = 'acme/vault'\nchat = %d\n", releasedPublicChat)
	settings += fmt.Sprintf("[[people]]\ntelegram = %d\ngithub = 'maintainer'\ntoken = %q\n", stageUser, stageToken)
	for i, state := range releasedStates {
		settings += fmt.Sprintf("[[people]]\ntelegram = %d\ngithub = '%s-person'\ntoken = '%[2]s-token'\n", 2001+i, state)
	}
	return settings
}

// A releasedRecord is what the release left, besides its store.
type releasedRecord struct {
	Items      []releasedItem
	Runs       []releasedRun
	Chats      map[int64]fakegram.History
	NextUpdate int64
	Posted     string // the comment whose answer was lost, as GitHub stored it
}

type releasedItem struct {
	Name    string `json:",omitempty"` // as the story calls it
	ID      item.ID
	Kind    item.Kind
	Status  item.Status
	Chat    int64 `json:",omitempty"`
	Message int64 `json:",omitempty"` // its card
}

type releasedRun struct {
	ID, Flow, Key, Status string
}

// A chatSide is all of the story that needs a pager. No method takes any time.
type chatSide interface {
	// name gives a name to the item whose card is the newest.
	name(name string)
	press(name, button string)
	reply(name, text string)
	say(text string)
	// control sends a request to /control, with ITEM standing for the named item.
	control(name, request string)
	stopRun(name string)
	// breakTelegram has Telegram answer sendMessage with a status, if it holds the text.
	breakTelegram(text string, status int) (mend func())
	breakGitHub(fault fakehub.Fault)
	// pagerDoes stands for a change that pager makes on GitHub.
	pagerDoes(change func())
}

type releasedStory struct {
	*stage
	chatSide
	t     *testing.T
	began time.Time
	// scenes counts from the start. Each has ten seconds, a thousand ids and a random seed.
	scenes int

	hooks       []*fakehub.Hook
	app         *fakehub.Repo
	controlRepo *fakehub.Repo
	issues      map[string]*fakehub.Issue
	pulls       map[string]*fakehub.Pull
	deployments map[string]*fakehub.Deployment
	runs        map[string]*fakehub.Run
	// posted is the comment that pager posted, with its hidden mark.
	posted string
	// hookMode is Hold when the story is played again, so that GitHub lists no delivery.
	hookMode fakehub.Mode
}

// newReleasedStory sets the scene that pager starts in. Call it in a bubble, at its start.
func newReleasedStory(t *testing.T, s *stage, chat chatSide, hookMode fakehub.Mode) *releasedStory {
	story := &releasedStory{
		stage: s, chatSide: chat, t: t, began: time.Now(), hookMode: hookMode,
		issues: map[string]*fakehub.Issue{}, pulls: map[string]*fakehub.Pull{},
		deployments: map[string]*fakehub.Deployment{}, runs: map[string]*fakehub.Run{},
	}
	for _, state := range releasedStates {
		story.expireToken(state, time.Time{})
	}
	story.scene()
	story.controlRepo = s.github.AddRepo("maintainer/control", fakehub.Settings{Private: true})
	return story
}

func (s *releasedStory) scene() { s.sceneAt(0) }

// sceneAt begins the next scene, no sooner than a time after the start.
func (s *releasedStory) sceneAt(earliest time.Duration) {
	const length = 10 * time.Second
	s.scenes = max(s.scenes+1, int(earliest/length))
	time.Sleep(time.Until(s.began.Add(time.Duration(s.scenes) * length)))
	s.github.SkipIDs(4_000_000_000 + 1000*int64(s.scenes))
	cryptotest.SetGlobalRandom(s.t, uint64(s.scenes))
}

// shows names the card that a moment brings.
func (s *releasedStory) shows(name string) {
	time.Sleep(2 * time.Second)
	s.name(name)
}

func (s *releasedStory) presses(name string, buttons ...string) {
	for _, button := range buttons {
		time.Sleep(time.Second)
		s.press(name, button)
	}
}

func (s *releasedStory) expireToken(state string, at time.Time) {
	s.github.AddToken(fakehub.Token{Value: state + "-token", Login: state + "-person", Expires: at})
}

func (s *releasedStory) addRepo(name string) *fakehub.Repo {
	s.scene()
	repo := s.github.AddRepo("acme/"+name, fakehub.Settings{Org: true})
	repo.SetRole("maintainer", fakehub.Owner)
	s.scene()
	hook := repo.AddHook(stageHook())
	hook.SetMode(s.hookMode)
	s.hooks = append(s.hooks, hook)
	return repo
}

func (s *releasedStory) issue(repo *fakehub.Repo, name string) *fakehub.Issue {
	s.scene()
	s.issues[name] = repo.OpenIssue("visitor", "About "+name+".", "It does not work.")
	s.shows(name)
	return s.issues[name]
}

func (s *releasedStory) pull(repo *fakehub.Repo, name string) *fakehub.Pull {
	s.scene()
	s.pulls[name] = repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "About " + name + ".", Body: "A fix."})
	s.pulls[name].SetCheck("test", "success")
	s.shows(name)
	return s.pulls[name]
}

func (s *releasedStory) redRun(repo *fakehub.Repo, name string) *fakehub.Run {
	s.scene()
	s.runs[name] = repo.StartRun(fakehub.RunSpec{Workflow: name, By: "maintainer"})
	s.runs[name].Finish("failure")
	s.shows(name)
	return s.runs[name]
}

func (s *releasedStory) deployment(repo *fakehub.Repo, name string) *fakehub.Deployment {
	s.scene()
	run := repo.StartRun(fakehub.RunSpec{Workflow: name, By: "teammate"})
	s.scene()
	s.deployments[name] = run.AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
	s.shows(name)
	return s.deployments[name]
}

func (s *releasedStory) alert(repo *fakehub.Repo, name string) *fakehub.Alert {
	s.scene()
	alert := repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "semver", Summary: "Slow", Severity: "critical"})
	s.shows(name)
	return alert
}

func (s *releasedStory) update(repo *fakehub.Repo, name string) *fakehub.Pull {
	s.scene()
	title := fmt.Sprintf("Bump %s from 1.0.0 to 1.3.0", strings.ReplaceAll(name, " ", "-"))
	s.pulls[name] = repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: title})
	s.pulls[name].SetCheck("test", "success")
	s.shows(name)
	return s.pulls[name]
}

// play tells the story, and returns at the moment when the store was copied.
func (s *releasedStory) play() {
	for _, state := range releasedStates {
		s.everyKind(state)
	}
	s.app = s.addRepo("app")
	s.prompts()
	s.outcomes()
	s.withdrawnKey()
	s.turnsPrivate()
	s.storm()
	s.tokens()
	s.unfinishedWork()
}

// snooze brings an open item into a state by a press, if the state takes one.
func (s *releasedStory) snooze(name, state string) {
	buttons := map[string][]string{"later": {"Later", "3d"}, "done": {"Done"}, "ignored": {"Ignore"}, "acknowledged": {"Ack"}}
	s.presses(name, buttons[state]...)
}

// everyKind leaves an item of each kind in a state, named like "later issue".
func (s *releasedStory) everyKind(state string) {
	repo := s.addRepo(state)
	kinds := []struct {
		kind   string
		urgent bool // so it can be acknowledged
		open   func(name string) (settle func())
	}{
		{"issue", false, func(name string) func() {
			issue := s.issue(repo, name)
			return func() { issue.Close("maintainer") }
		}},
		{"pull", false, func(name string) func() {
			pull := s.pull(repo, name)
			return func() { pull.Merge("maintainer") }
		}},
		{"discussion", false, func(name string) func() {
			s.scene()
			discussion := repo.OpenDiscussion("visitor", "About "+name+".", "How?")
			s.shows(name)
			return func() { discussion.Close("maintainer") }
		}},
		{"workflow", true, func(name string) func() {
			s.redRun(repo, name)
			return func() { repo.StartRun(fakehub.RunSpec{Workflow: name, By: "maintainer"}).Finish("success") }
		}},
		{"deployment", true, func(name string) func() {
			deployment := s.deployment(repo, name)
			return func() { deployment.Approve("maintainer") }
		}},
		{"alerts", true, func(name string) func() { return s.alert(repo, name).Fix }},
		{"advisory", true, func(name string) func() {
			s.scene()
			advisory := repo.ReportAdvisory(fakehub.AdvisorySpec{By: "researcher", Summary: "s", Description: "d", Severity: "high"})
			s.shows(name)
			return func() { advisory.Publish("maintainer") }
		}},
		{"dependency", false, func(name string) func() {
			pull := s.update(repo, name)
			return func() { pull.Merge("maintainer") }
		}},
		{"question", false, func(name string) func() {
			s.scene()
			s.control("", fmt.Sprintf(`{"type":"ask","id":%q,"question":"About %s?","options":["The library","The app"]}`, state, name))
			s.shows(name)
			return func() { s.press(name, "The app") }
		}},
		{"report", false, func(name string) func() {
			s.scene()
			s.control("", fmt.Sprintf(`{"type":"report","title":"About %s.","text":"42 files"}`, name))
			s.shows(name)
			return func() {} // only time settles a report
		}},
	}
	for _, k := range kinds {
		if state == "acknowledged" && !k.urgent || state == "settled" && k.kind == "report" {
			continue
		}
		name := state + " " + k.kind
		settle := k.open(name)
		s.snooze(name, state)
		if state == "settled" {
			s.scene()
			settle()
		}
	}
}

func (s *releasedStory) prompts() {
	s.issue(s.app, "asks to close")
	s.presses("asks to close", "Close")
	s.pull(s.app, "asks to merge")
	s.presses("asks to merge", "Merge")
	s.pull(s.app, "asks to approve")
	s.presses("asks to approve", "Approve")
	s.deployment(s.app, "asks to deploy")
	s.presses("asks to deploy", "Deploy")
	s.update(s.app, "asks to merge the green")
	s.presses("asks to merge the green", "Merge")
	s.alert(s.app, "asks for a reason")
	s.presses("asks for a reason", "Dismiss")
	s.issue(s.app, "asks how long")
	s.presses("asks how long", "Later")
	s.issue(s.app, "asks for a text")
	s.presses("asks for a text", "Reply")
	s.issue(s.app, "asks to post")
	s.reply("asks to post", "Thanks, fixed in 2.2.")
	s.issue(s.app, "has a draft")
	s.presses("has a draft", "Draft")
	s.scene()
	s.control("has a draft", `{"type":"draft","item":"ITEM","text":"A drafted answer."}`)
	proposed := s.issue(s.app, "has a proposal")
	s.scene()
	s.control("", fmt.Sprintf(`{"type":"proposal","text":"A duplicate","action":"close","target":{"kind":"issue","repo":"acme/app","number":%d}}`, proposed.Number()))
}

func (s *releasedStory) issuePath(issue *fakehub.Issue) string {
	return fmt.Sprint("/repos/acme/app/issues/", issue.Number())
}

func (s *releasedStory) outcomes() {
	closed := s.issue(s.app, "was closed")
	s.scene()
	s.presses("was closed", "Close", "Confirm")
	s.pagerDoes(func() { closed.Close("maintainer") })

	run := s.redRun(s.app, "was rerun")
	s.scene()
	s.presses("was rerun", "Rerun")
	s.pagerDoes(func() { run.Rerun("maintainer") })

	refused := s.issue(s.app, "was refused")
	s.breakGitHub(fakehub.Fault{Method: "PATCH", Path: s.issuePath(refused), Reply: fakehub.Status(http.StatusForbidden, `{"message":"Forbidden"}`)})
	s.presses("was refused", "Close", "Confirm")

	stopped := s.issue(s.app, "was stopped")
	s.breakGitHub(fakehub.Fault{Method: "PATCH", Path: s.issuePath(stopped), Reply: fakehub.BadGateway})
	s.presses("was stopped", "Close", "Confirm")
	s.scene()
	s.stopRun("was stopped")

	s.scene()
	mend := s.breakTelegram("A refused note", http.StatusBadRequest)
	s.control("", `{"type":"note","text":"A refused note"}`)
	s.shows("open trouble")
	mend()
}

func (s *releasedStory) withdrawnKey() {
	issue := s.issue(s.app, "had a key")
	s.scene()
	leaked := issue.Comment("visitor", "My key is "+releasedKey)
	s.scene()
	issue.EditComment("visitor", leaked, "My key is hidden")
	for range 5 {
		s.scene()
		remark := issue.Comment("ci[bot]", "A remark")
		s.scene()
		issue.EditComment("ci[bot]", remark, "An edited remark")
	}
}

// turnsPrivate leaves cards in the public chat, and pager knowing that they are private now.
func (s *releasedStory) turnsPrivate() {
	vault := s.addRepo("vault")
	s.issue(vault, "turned private")
	s.issue(vault, "turned private while later")
	s.snooze("turned private while later", "later")
	s.scene()
	vault.Configure(func(settings *fakehub.Settings) { settings.Private = true })
	vault.OpenIssue("maintainer", "Secret plans", "")
}

func (s *releasedStory) storm() {
	flood := s.addRepo("flood")
	mend := s.breakTelegram("", http.StatusBadGateway)
	s.scene()
	for i := range 60 {
		flood.OpenIssue("visitor", fmt.Sprint("Flood ", i, "."), "")
	}
	s.scene()
	mend()
	s.sceneAt(time.Since(s.began) + 5*time.Minute)
}

// tokens gives each state's token an item, at the schedule's run after one hour.
func (s *releasedStory) tokens() {
	s.sceneAt(59 * time.Minute)
	states := releasedStates[:5] // a token that is about to expire is not urgent
	for _, state := range states {
		s.expireToken(state, s.began.Add(10*24*time.Hour))
	}
	s.sceneAt(61 * time.Minute)
	for _, state := range states {
		s.snooze(state+" token", state)
	}
	s.expireToken("settled", time.Time{})
}

// unfinishedWork leaves a run at every kind of wait, just after the schedule's run at 01:15.
func (s *releasedStory) unfinishedWork() {
	s.sceneAt(72 * time.Minute)
	s.issue(s.app, "waits for its job")
	s.presses("waits for its job", "Draft")
	s.issue(s.app, "waits to retry")
	unanswered := s.issue(s.app, "lost its answer")
	s.reply("lost its answer", "Posted once.")
	inCall := s.issue(s.app, "is in a call")
	s.issue(s.app, "is being stopped")

	s.missWebhook()

	s.sceneAt(74 * time.Minute)
	for _, name := range []string{"waits to retry", "is being stopped"} {
		s.breakGitHub(fakehub.Fault{Method: "PATCH", Path: s.issuePath(s.issues[name]), Reply: fakehub.BadGateway})
		s.presses(name, "Close", "Confirm")
	}
	s.scene()
	s.breakGitHub(fakehub.Fault{Method: "POST", Path: s.issuePath(unanswered) + "/comments", After: true, Reply: fakehub.BadGateway})
	s.breakGitHub(fakehub.Fault{Method: "GET", Path: s.issuePath(unanswered) + "/comments", Reply: fakehub.BadGateway})
	s.presses("lost its answer", "Post")
	s.pagerDoes(func() { unanswered.Comment("maintainer", s.posted) })

	s.sceneAt(75*time.Minute + 20*time.Second)
	s.breakGitHub(fakehub.Fault{Method: "PATCH", Path: s.issuePath(inCall), Reply: fakehub.Hang})
	s.presses("is in a call", "Close", "Confirm")
	s.breakTelegram("", http.StatusBadGateway)
	s.control("open issue", `{"type":"note","item":"ITEM","text":"A note that waits"}`)
	s.say("/help")

	// Four reads of details hang, one is queued behind them, and one is not yet due.
	s.breakGitHub(fakehub.Fault{Method: "GET", Path: "/repos/acme/app/pulls/*", Reply: fakehub.Hang})
	s.scene()
	for i := range 5 {
		s.unsentPull(i)
	}
	time.Sleep(time.Second)
	s.unsentPull(5)
	time.Sleep(100 * time.Millisecond)
}

// unsentPull opens one of several pull requests in a scene. Each needs a seed of its
// own for its commits, since pager draws random numbers between them.
func (s *releasedStory) unsentPull(i int) {
	synctest.Wait()
	cryptotest.SetGlobalRandom(s.t, uint64(1000*s.scenes+i))
	name := fmt.Sprint("Not yet sent ", i, ".")
	s.pulls[name] = s.app.OpenPull(fakehub.PullSpec{By: "visitor", Title: name})
}

// missWebhook has one webhook fail to reach pager, and every redelivery of it too.
func (s *releasedStory) missWebhook() {
	repo := s.addRepo("missed")
	hook := s.hooks[len(s.hooks)-1]
	hook.SetMode(fakehub.Hold)
	s.scene()
	repo.OpenIssue("visitor", "Its webhook was missed.", "")
	missed := hook.TakeHeld()[0]
	missed.GUID = "00000000-0000-4000-8000-000000000001"
	s.scene()
	s.network.Down(pagerHost)
	hook.Send(missed)
	s.network.Up(pagerHost)
	hook.SetMode(fakehub.Drop)
}
