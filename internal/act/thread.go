package act

import (
	"cmp"
	"context"
	"strings"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

func (w work) close(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, w.doOnce(ctx, "close", work.tryClose)
}

func (w work) tryClose(ctx context.Context, gh line) error {
	if w.Kind == item.KindPull {
		pull, err := w.shownPull(ctx, gh)
		if err != nil || pull.Header.Ended == item.Closed {
			return err
		}
		if pull.Header.Ended != "" {
			return refuseFor(item.Reason{Code: item.ReasonAlreadyEnded, Verb: item.Merged})
		}
	}
	var closed item.Signal
	err := w.write(func() (err error) {
		closed, err = gh.Close(ctx, w.in(gh))
		return err
	})
	if err != nil {
		return err
	}
	return w.learn(closed)
}

func (work) closeRecorded(_ *store.Tx, now item.Item) (bool, error) {
	return now.Thread.Header.Ended == item.Closed, nil
}

func (w work) closeOnGitHub(ctx context.Context, gh line) (bool, error) {
	signals, err := gh.Read(ctx, w.in(gh))
	if len(signals) == 0 {
		return false, err
	}
	if err := w.learn(signals...); err != nil {
		return false, err
	}
	if ended := signals[0].Thread.Header.Ended; ended != "" {
		return ended == item.Closed, nil
	}
	return gh.ClosedSince(ctx, w.in(gh), w.Dialogue.Action.At) // someone may have reopened it meanwhile
}

func (w work) comment(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, w.doOnce(ctx, "post", work.tryComment)
}

func (w work) tryComment(ctx context.Context, gh line) error {
	var posted []item.Signal
	err := w.write(func() (err error) {
		posted, err = gh.Comment(ctx, w.in(gh), w.say())
		return err
	})
	if err != nil {
		return err
	}
	return w.learn(posted...)
}

// say returns the action's comment. One that goes out with the shared credential
// says who wrote it.
func (w work) say() github.Comment {
	say := github.Comment{Text: w.Dialogue.Action.Text, Root: w.Dialogue.Action.Root, Key: w.Dialogue.Action.Key}
	if _, own := w.Credential(w.Dialogue.Action.By.ID); !own {
		login := w.login()
		say.For = cmp.Or(login, "a-teammate")
		// In a code span the name can mention nobody and link to nothing.
		name := strings.NewReplacer("`", "'", "\n", " ").Replace(cmp.Or(login, w.Dialogue.Action.By.Name))
		say.Text += "\n\n— written by `" + name + "`"
	}
	return say
}

// login returns the GitHub login of whoever pressed, or "".
func (w work) login() string {
	person, _ := w.Policy().Team.InChat(w.Dialogue.Action.By.ID)
	return person.GitHub
}

func (w work) commentRecorded(tx *store.Tx, _ item.Item) (bool, error) {
	return w.Intake.Posted(tx, w.Dialogue.Action.Key)
}

func (w work) commentOnGitHub(ctx context.Context, gh line) (bool, error) {
	if w.Dialogue.Action.Key == "" {
		return false, errNoKey
	}
	say := w.say()
	say.Since = w.Dialogue.Action.Began()
	return gh.Posted(ctx, w.in(gh), say)
}
