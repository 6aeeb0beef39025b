package acttest

import (
	"slices"
	"strings"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

// Must ends the test if there is an error.
func (r *Rig) Must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Wait lets time pass, and pager finish what it then has to do.
func (r *Rig) Wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// Settle lets pager do all that does not wait for a retry. It also takes long enough
// that the next press is not a double tap.
func (r *Rig) Settle() { r.Wait(time.Second) }

// OpenIssue has a visitor open an issue, and returns it with its card.
func (r *Rig) OpenIssue(title string) (*fakehub.Issue, fakegram.Message) {
	r.t.Helper()
	issue := r.Repo.OpenIssue("visitor", title, "Please help.")
	return issue, r.Message(title)
}

// OpenPull has a visitor open a pull request, and returns it with its card.
func (r *Rig) OpenPull(title string) (*fakehub.Pull, fakegram.Message) {
	r.t.Helper()
	pull := r.Repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: title, Fork: true})
	return pull, r.Message(title)
}

// IssueID returns the id of an issue's item.
func (r *Rig) IssueID(issue *fakehub.Issue) item.ID {
	return item.ThreadID(item.KindIssue, r.Repo.ID(), issue.Number())
}

// Messages returns pager's messages in the main chat that hold a text, once it has settled.
func (r *Rig) Messages(text string) []fakegram.Message {
	r.Settle()
	var found []fakegram.Message
	for _, message := range r.Telegram.Shown(Chat) {
		if strings.Contains(message.Text, text) {
			found = append(found, message)
		}
	}
	return found
}

// Message is [Rig.Messages] for a text that exactly one message must hold.
func (r *Rig) Message(text string) fakegram.Message {
	r.t.Helper()
	found := r.Messages(text)
	if len(found) != 1 {
		r.t.Fatalf("%d messages hold %q, want 1", len(found), text)
	}
	return found[0]
}

// Current returns a message as it is once pager has settled.
func (r *Rig) Current(message fakegram.Message) fakegram.Message {
	r.Settle()
	return r.Telegram.Message(message.Chat, message.ID)
}

// WantText fails the test unless a message now holds a text.
func (r *Rig) WantText(message fakegram.Message, text string) {
	r.t.Helper()
	if got := r.Current(message).Text; !strings.Contains(got, text) {
		r.t.Errorf("%q is missing from:\n%s", text, got)
	}
}

// RepliesTo returns pager's replies to a message, once it has settled.
func (r *Rig) RepliesTo(message fakegram.Message) []fakegram.Message {
	r.Settle()
	var replies []fakegram.Message
	for _, reply := range r.Telegram.Shown(message.Chat) {
		if reply.ReplyTo == message.ID {
			replies = append(replies, reply)
		}
	}
	return replies
}

// ButtonData returns the data of the first button whose label, after any emoji, begins
// with the given words. It returns "" if the message has no such button.
func ButtonData(message fakegram.Message, words string) string {
	for _, button := range slices.Concat(message.Buttons...) {
		label := strings.TrimLeftFunc(button.Label, func(c rune) bool { return !unicode.IsLetter(c) })
		if strings.HasPrefix(label, words) && button.Data != "" {
			return button.Data
		}
	}
	return ""
}

// Offers reports whether a card now has a button; see [ButtonData].
func (r *Rig) Offers(card fakegram.Message, words string) bool {
	return ButtonData(r.Current(card), words) != ""
}

// Press presses each of a card's buttons in turn, and returns the text of the last answer.
// If the card lacks a button, More is pressed first.
func (r *Rig) Press(by fakegram.User, card fakegram.Message, buttons ...string) (answer string) {
	r.t.Helper()
	for _, words := range buttons {
		if shown := r.Current(card); ButtonData(shown, words) == "" && ButtonData(shown, "More") != "" {
			r.PressAsShown(by, shown, "More")
			r.Settle()
		}
		answer = r.PressAsShown(by, r.Telegram.Message(card.Chat, card.ID), words)
	}
	return answer
}

// PressAsShown presses a button as a snapshot of a card has it, whatever the card shows
// now. It returns the text of the answer.
func (r *Rig) PressAsShown(by fakegram.User, snapshot fakegram.Message, words string) string {
	r.t.Helper()
	data := ButtonData(snapshot, words)
	if data == "" {
		r.t.Fatalf("there is no %s among %q", words, snapshot.Labels())
	}
	answer, err := r.Telegram.WaitAnswer(r.t.Context(), r.Telegram.PressData(by, snapshot, data))
	r.Must(err)
	synctest.Wait()
	return answer.Text
}

// WantAudit fails the test unless the audit log has one entry for a button with each
// of these results, oldest first. With no results, it must have none.
func (r *Rig) WantAudit(button item.Button, want ...item.Result) {
	r.t.Helper()
	r.Settle()
	entries, err := r.Records.AuditLog(1000)
	r.Must(err)
	var got []item.Result
	for _, entry := range slices.Backward(entries) {
		if entry.Button == button {
			got = append(got, entry.Result)
		}
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("the audit log has %q for %s, want %q", got, button, want)
	}
}

func (r *Rig) logChat() {
	for _, message := range r.Telegram.Shown(Chat) {
		r.t.Logf("in the chat:\n%s\n%q", message.Text, message.Labels())
	}
}

// Send signs a request and sends it to /control.
func (r *Rig) Send(req control.Request) (control.Receipt, error) {
	return control.Send[control.Receipt](r.t.Context(), r.ControlClient(), req)
}

// ControlClient returns a client for /control that has the right secret.
func (r *Rig) ControlClient() control.Client {
	return control.Client{URL: "http://" + PagerHost, Secret: ControlSecret, HTTP: r.Network.Client()}
}
