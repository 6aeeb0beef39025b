package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/internal/sandbox/playground"
	"github.com/pager/pager/item"
)

// tellStory plays the terminal demo on a running stage.
func tellStory(ctx context.Context, s *Stage, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	n := &narrator{stage: s, ctx: ctx, out: out}
	n.say("This is the real pager, between stand-ins for GitHub and Telegram. Nothing leaves this machine.")
	n.say("Each box is a message as the Telegram stand-in holds it at that moment.")
	hook := s.Repo.AddHook(Hook())
	n.issueIsClosed()
	n.mainTurnsGreen()
	n.failureCostsOnlyItself()
	n.missedWebhookComesBack(hook)
	n.ownTurnsComeInPrivate()
	n.nobodyAnswers()
	n.chapter("To press the buttons yourself: pager demo --serve\nTo run it for real, see the README, or: pager serve --help")
	return n.err
}

func (n *narrator) issueIsClosed() {
	const title = "Checkout fails with an empty cart"
	n.chapter("1. An issue pages")
	issue := n.stage.Repo.OpenIssue("visitor", title, "Pressing **Pay** with no items throws `index out of range`.")
	n.say("A visitor opens %s.", issue.URL())
	card := n.waitForCard(title)
	n.printCard(card)

	n.chapter("2. A press closes it")
	n.press(card, "Close")
	n.printCard(n.waitForCard(title, "Close acme/shop"))
	time.Sleep(item.DoubleTap) // a press that came sooner would be taken for a slip
	n.press(card, "Completed")
	n.waitUntil(func() bool { return strings.HasPrefix(n.topicOf(card), "✅") })
	n.printCard(n.waitForCard(title, "Closed by", "pressed Close"))
	n.say("GitHub has it as closed: %t, by %s.", issue.State().Closed, issue.State().ClosedBy)
}

func (n *narrator) mainTurnsGreen() {
	n.chapter("3. A red main pages, and turns green")
	n.stage.Repo.StartRun(fakehub.RunSpec{By: "maintainer", Message: "Speed up the cart"}).Finish("failure", playground.FailedTestJob())
	n.say("A run fails on main. The card comes at once, and is then edited to say why.")
	card := n.waitForCard("CI on main", "cart_test.go")
	n.printCard(card)
	n.stage.Repo.StartRun(fakehub.RunSpec{By: "maintainer", Message: "Fix the cart test"}).Finish("success")
	n.say("A newer run passes. The same card changes, with no sound.")
	n.waitUntil(func() bool { return strings.HasPrefix(n.topicOf(card), "✅") })
	n.printCard(n.waitForCard("CI on main", "Green again"))
}

func (n *narrator) failureCostsOnlyItself() {
	n.chapter("4. A thing that fails costs only itself")
	titles := []string{"Add a dark theme", "Prices are off by a cent", "Document the API"}
	var snoozed []fakegram.Message
	for _, title := range titles {
		n.stage.Repo.OpenIssue("visitor", title, "")
		snoozed = append(snoozed, n.waitForCard(title))
	}
	refused := titles[1]
	stopRefusing := n.stage.Telegram.Inject(fakegram.Fault{
		Method: "sendMessage",
		When:   func(p fakegram.Params) bool { return strings.Contains(p["text"], refused) },
		Effect: fakegram.Refuse(http.StatusBadRequest, "Bad Request: the stand-in was told to refuse this"),
	})
	n.say("Three issues are put aside for two seconds. Telegram is set to refuse %q when it comes back.", refused)
	for _, card := range snoozed {
		n.press(card, "Later")
	}
	comesBack := func(i int) {
		n.waitUntil(func() bool { return n.stage.Telegram.Message(ChatID, snoozed[i].ID).Deleted })
		n.say("%q is back as a new card, and its old one is deleted.", titles[i])
	}
	comesBack(0)
	comesBack(2)
	if f := n.lastFailure(); f != nil {
		n.say("/health names the one that failed, without a word of its text: %s: %s", f.What, f.Error)
	}
	stopRefusing()
	n.say("Telegram stops refusing, and the next run of the schedule tries again.")
	comesBack(1)
}

func (n *narrator) lastFailure() *health.Failure {
	if n.err != nil {
		return nil
	}
	report, err := health.Fetch(n.ctx, n.stage.Network.Client(), "http://"+PagerHost, n.stage.Pager.Config.Health.Token.Reveal())
	if err != nil {
		n.err = err
		return nil
	}
	if report.Failure == nil {
		n.err = errors.New("health names no failure")
	}
	return report.Failure
}

func (n *narrator) missedWebhookComesBack(hook *fakehub.Hook) {
	const title = "Orders are charged twice"
	lastDelivery := func() fakehub.Delivery {
		deliveries := hook.Deliveries()
		return deliveries[len(deliveries)-1]
	}
	logLine := func() string {
		d := lastDelivery()
		return fmt.Sprintf("%s.%s: %s (redelivery: %t)", d.Event, d.Action(), d.Status, d.Redelivery)
	}
	n.chapter("5. A missed webhook comes back")
	n.check(n.stage.Stop())
	n.stage.Repo.OpenIssue("visitor", title, "Two charges for order 1042.")
	n.say("pager is stopped, and an issue is opened. GitHub never retries by itself. Its log says %s.", logLine())
	n.check(n.stage.Start(n.ctx))
	n.say("pager starts again, finds the failed delivery and asks for it.")
	card := n.waitForCard(title)
	n.waitUntil(func() bool { return lastDelivery().Redelivery })
	n.say("GitHub's log now says %s.", logLine())
	n.printCard(card)
}

func (n *narrator) ownTurnsComeInPrivate() {
	const title = "Read the config from any folder"
	n.chapter("6. Your own turns sound only on your phone")
	n.stage.Telegram.Start(n.stage.Person)
	n.waitForPrivateMessage("pager now tells you here")
	n.say("The maintainer starts the bot in a private chat, and opens a pull request. That pages nobody.")
	pull := n.stage.Repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: title})

	pull.Comment(colleague, "This breaks Windows.")
	n.say("A colleague comments on it. The group gets a card, and the maintainer gets a notice.")
	card := n.waitForCard(title, "This breaks Windows")
	n.printCard(card)
	notice := n.waitForPrivateMessage("This breaks Windows")
	n.printCard(notice)
	n.say("The card made a sound: %t. The notice made a sound: %t.", !card.Silent, !notice.Silent)

	pull.SetCheck("test", "failure")
	n.say("Its checks fail. The phone has only just sounded, so the notice is edited.")
	n.printCard(n.waitForPrivateMessage("Its checks fail"))
}
