package e2e

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/item"
)

// restoreReleasedBackup installs the release's backup, wherever the settings point.
func restoreReleasedBackup(r *rig) {
	cfg, err := config.Load("", r.Environ)
	r.must(err)
	r.must(app.Restore(r.t.Context(), cfg, bytes.NewReader(releasedFile(r.t, "pager.backup")), false))
}

// onReleasedData runs a test on the release's data, in each way that it can reach today's pager.
func onReleasedData(t *testing.T, test func(*rig, released)) {
	t.Run("its store", func(t *testing.T) { withReleasedData(t, copyReleasedStore, test, onFile) })
	t.Run("its backup in a file", func(t *testing.T) { withReleasedData(t, restoreReleasedBackup, test, onFile) })
	t.Run("its backup in PostgreSQL", func(t *testing.T) { withReleasedData(t, restoreReleasedBackup, test, onPostgres(t)) })
}

// newMessages returns what pager has sent since the release stopped.
func (old released) newMessages() (sent []fakegram.Message) {
	for chat, history := range old.record.Chats {
		for _, m := range old.telegram.Messages(chat)[len(history.Messages):] {
			if m.From.Bot {
				sent = append(sent, m)
			}
		}
	}
	return sent
}

func TestReleasedDataOpensWholeAndPagesNothingAnew(t *testing.T) {
	onReleasedData(t, func(r *rig, old released) {
		r.advance(20 * time.Minute) // past a poll and a run of the schedule

		closedByTheirRuns := []string{"waits to retry", "is in a call"}
		for _, it := range old.record.Items {
			want := it.Status
			if slices.Contains(closedByTheirRuns, it.Name) {
				want = item.StatusSettled
			}
			rec := r.record(it.ID)
			what := fmt.Sprintf("the %s %s (%s)", it.Kind, it.ID, it.Name)
			wantEqual(r, what+" is stored", rec.ID, it.ID)
			if rec.ID == it.ID {
				wantEqual(r, what+" has the status", rec.Status(time.Now()), want)
			}
			if it.Message != 0 && it.Chat == mainChat {
				wantEqual(r, what+" has the card", rec.Card.ID, it.Message)
			}
		}
		wantEqual(r, "damaged records", r.Pager.Records.DamagedCount(), 0)

		// What the release had not yet sent comes once, and nothing else sounds.
		owed := []string{"Its webhook was missed.", "A note that waits", "/inbox"}
		for i := range 6 {
			owed = append(owed, fmt.Sprint("Not yet sent ", i, "."))
		}
		others := old.newMessages()
		for _, text := range owed {
			before := len(others)
			others = slices.DeleteFunc(others, func(m fakegram.Message) bool { return strings.Contains(m.Text, text) })
			wantEqual(r, "messages with "+text, before-len(others), 1)
		}
		for _, m := range others {
			if !m.Silent || len(m.Buttons) > 0 {
				r.t.Errorf("this was sent anew:\n%s", formatMessage(m))
			}
		}
	})
}

func TestReleasedRunsFinishOnceEach(t *testing.T) {
	onReleasedData(t, func(r *rig, old released) {
		r.advance(20 * time.Minute)

		for _, stored := range old.record.Runs {
			run, err := r.Pager.Engine.Inspect(stored.ID)
			r.must(err)
			what := fmt.Sprintf("the %s run that was %s", stored.Flow, stored.Status)
			switch was := flow.Status(stored.Status); {
			case was == flow.Stopping:
				wantEqual(r, what, run.Status, flow.Stopped)
			case !was.Ended():
				wantEqual(r, what, run.Status, flow.Succeeded)
			case stored.Key != string(old.item("was refused").ID):
				wantEqual(r, what, run.Status, was)
			}
		}
		for name, want := range map[string]int{
			"waits to retry": 1, "is in a call": 1, "is being stopped": 0, "was stopped": 0, "was refused": 0,
		} {
			issue := old.issues[name]
			wantEqual(r, "calls to close the issue that "+name, len(r.github.Calls("PATCH", old.issuePath(issue))), want)
			wantEqual(r, "the issue that "+name+" is closed", issue.State().Closed, want == 1)
		}
		wantEqual(r, "copies of the comment whose answer was lost", len(old.issues["lost its answer"].State().Comments), 1)
		wantEqual(r, "dispatches of the job that was under way", len(old.controlRepo.Dispatches()), 0)

		r.sendControl(`{"type":"draft","item":%q,"text":"The job's answer"}`, old.item("waits for its job").ID)
		r.press(r.card("The job's answer"), "Post")
		r.waitIdle()
		wantEqual(r, "comments from the job", len(old.issues["waits for its job"].State().Comments), 1)
	})
}

func TestAWaitThatTimedOutInTheReleaseIsShownSo(t *testing.T) {
	withReleasedData(t, copyReleasedStore, func(r *rig, old released) {
		i := slices.IndexFunc(old.record.Runs, func(run releasedRun) bool { return run.Flow == "redeliver" })
		run, err := r.Pager.Engine.Inspect(old.record.Runs[i].ID)
		r.must(err)
		wantEqual(r, "the first wait", run.Steps[1].Status, flow.TimedOut)
		wantEqual(r, "the second wait", run.Steps[3].Status, flow.Sleeping)
	}, onFile)
}

func TestTheButtonsOfReleasedCardsStillWork(t *testing.T) {
	onReleasedData(t, func(r *rig, old released) {
		// Each press has the data that the release put in the button.
		press := func(name, button string) {
			r.t.Helper()
			r.waitIdle()
			if answer := r.pressStale(old.card(name), button); answer.Alert {
				r.t.Errorf("%s on %q is refused: %s", button, name, answer.Text)
			}
			r.advance(5 * time.Second)
		}
		status := func(name string) item.Status { return r.record(old.item(name).ID).Status(time.Now()) }
		comments := func(name string) string { return fmt.Sprint(old.issues[name].State().Comments) }

		for _, name := range []string{
			"asks to close", "has a proposal", "asks to merge", "asks to approve", "asks to deploy", "asks to merge the green",
		} {
			press(name, "Confirm")
		}
		wantEqual(r, "closed", old.issues["asks to close"].State().Closed, true)
		wantEqual(r, "closed as proposed", old.issues["has a proposal"].State().Closed, true)
		wantEqual(r, "merged", old.pulls["asks to merge"].State().Merged, true)
		wantEqual(r, "reviews", len(old.pulls["asks to approve"].State().Reviews), 1)
		wantEqual(r, "the decision", old.deployments["asks to deploy"].State().Decision, "approved")
		wantEqual(r, "the update is merged", old.pulls["asks to merge the green"].State().Merged, true)

		press("asks to post", "Post")
		r.wantText(comments("asks to post"), "Thanks, fixed in 2.2.")
		press("has a draft", "Post")
		r.wantText(comments("has a draft"), "A drafted answer.")
		r.telegram.Reply(r.person, old.card("asks for a text"), "Typed after the upgrade.")
		r.press(old.card("asks for a text"), "Post")
		r.waitIdle()
		r.wantText(comments("asks for a text"), "Typed after the upgrade.")

		press("asks how long", "1h")
		wantEqual(r, "after choosing a delay", status("asks how long"), item.StatusLater)
		press("asks for a reason", "False positive")
		r.press(old.card("asks for a reason"), "Confirm")
		r.waitIdle()
		wantEqual(r, "after dismissing the alert", status("asks for a reason"), item.StatusSettled)

		press("open workflow", "Rerun")
		wantEqual(r, "the attempt", old.runs["open workflow"].State().Attempt, 2)
		press("open question", "The library")
		wantEqual(r, "after answering", status("open question"), item.StatusSettled)
		press("open deployment", "Ack")
		wantEqual(r, "acknowledged", r.record(old.item("open deployment").ID).Triage.Ack != nil, true)
		press("open trouble", "Rerun")
		r.wantText(r.transcript(), "A refused note")
		summary := old.card("open storm")
		r.answer(r.telegram.PressData(r.person, summary, summary.Buttons[0][0].Data))
		r.advance(time.Minute)
		wantEqual(r, "folded items get cards", len(r.cards("Flood ")) > 0, true)

		for _, it := range old.record.Items {
			switch {
			case it.Name == "" || it.Chat != mainChat:
			case it.Status == item.StatusLater || it.Status == item.StatusDone || it.Status == item.StatusIgnored:
				press(it.Name, "Undo")
				wantEqual(r, it.Name+" after Undo", status(it.Name), item.StatusOpen)
			case strings.HasPrefix(it.Name, "acknowledged "), strings.HasPrefix(it.Name, "open ") && stillAsLeft(it):
				press(it.Name, "Done")
				wantEqual(r, it.Name+" after Done", status(it.Name), item.StatusDone)
			}
		}
	})
}

// stillAsLeft leaves out the open items whose own buttons the test has pressed.
func stillAsLeft(it releasedItem) bool {
	return !slices.Contains([]item.Kind{item.KindWorkflow, item.KindQuestion, item.KindTrouble, item.KindStorm}, it.Kind)
}

func TestWhatTheReleaseSnoozedComesBack(t *testing.T) {
	withReleasedData(t, copyReleasedStore, func(r *rig, old released) {
		r.advance(time.Minute)
		r.restartAfter(3 * day)
		r.advance(time.Hour)
		for _, it := range old.record.Items {
			if !strings.HasPrefix(it.Name, "later ") {
				continue
			}
			rec := r.record(it.ID)
			wantEqual(r, it.Name, rec.Status(time.Now()), item.StatusOpen)
			wantEqual(r, it.Name+" has a new card", rec.Card.ID > it.Message, true)
			wantEqual(r, it.Name+" has lost its old card's buttons",
				r.refresh(old.card(it.Name)).Deleted || len(r.refresh(old.card(it.Name)).Buttons) == 0, true)
		}
	}, onFile)
}

func TestTheMigrationRemovesTextThatWasWithdrawn(t *testing.T) {
	if !bytes.Contains(releasedFile(t, "pager.backup"), []byte(releasedKey)) {
		t.Fatal("the release's backup does not hold the key")
	}
	onReleasedData(t, func(r *rig, _ released) {
		r.advance(2 * time.Minute) // its edit waits behind the cards that the release had not yet sent
		r.wantErased(releasedKey)
	})
}

func TestTheMigrationBlanksWhatHasTurnedPrivate(t *testing.T) {
	onReleasedData(t, func(r *rig, old released) {
		r.advance(time.Minute)
		shown := fmt.Sprint(r.telegram.Shown(releasedPublicChat), r.telegram.Topics(releasedPublicChat))
		if strings.Contains(shown, "turned private") {
			r.t.Errorf("the public chat still shows a private issue: %s", shown)
		}
		r.wantText(r.refresh(old.card("turned private")).Text, "🔒")
	})
}

func TestARunOfTheReleaseThatDidNotDoItsActionHasFailed(t *testing.T) {
	onReleasedData(t, func(r *rig, old released) {
		key := string(old.item("was refused").ID)
		i := slices.IndexFunc(old.record.Runs, func(run releasedRun) bool { return run.Flow == "close" && run.Key == key })
		wantEqual(r, "its status in the release", flow.Status(old.record.Runs[i].Status), flow.Succeeded)
		run, err := r.Pager.Engine.Inspect(old.record.Runs[i].ID)
		r.must(err)
		wantEqual(r, "its status now", run.Status, flow.Failed)
	})
}
