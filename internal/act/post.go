package act

import (
	"cmp"
	"context"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// unknownLogin stands for a person without a GitHub login in a comment's hidden mark.
const unknownLogin = "a-teammate"

// postComment is the action of Post. compose.go puts the comment on the card before that.
func (r actionRun) postComment(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, r.nonIdempotentStep(ctx, "post", actionRun.tryPostComment)
}

func (r actionRun) tryPostComment(ctx context.Context, gh repoClient) error {
	var posted []item.Signal
	err := r.write(func() (err error) {
		posted, err = gh.Comment(ctx, r.itemIn(gh), r.comment())
		return err
	})
	if err != nil {
		return err
	}
	return r.applySignals(posted...)
}

// comment returns the comment to post. If it goes out with the shared token, it says
// who wrote it.
func (r actionRun) comment() github.Comment {
	comment := github.Comment{Text: r.action.Text, Root: r.action.Root, Key: r.action.Key}
	if _, own := r.actor.Credential(r.action.By.ID); own {
		return comment
	}
	login := r.login()
	comment.For = cmp.Or(login, unknownLogin)
	comment.Text = card.SignedComment(comment.Text, cmp.Or(login, r.action.By.Name))
	return comment
}

func (r actionRun) isPostedInRecords(tx *store.Tx, _ item.Item) (bool, error) {
	return r.actor.Intake.Posted(tx, r.action.Key)
}

// isPostedOnGitHub looks in the thread for the key that is hidden in the comment.
func (r actionRun) isPostedOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	if r.action.Key == "" {
		return false, errNoKey
	}
	comment := r.comment()
	comment.Since = r.action.Began()
	return gh.Posted(ctx, r.itemIn(gh), comment)
}
