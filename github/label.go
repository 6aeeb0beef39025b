package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pager/pager/item"
)

// maxLabels bounds what [Client.Labels] returns.
const maxLabels = 300

// Labels returns a repository's labels, the most used first. GitHub's list does not say how
// often each is used, so they are counted on the hundred threads that changed last.
func (c *Client) Labels(ctx context.Context, repo item.Repo) ([]string, error) {
	labels, err := list[label](ctx, c, inRepo(repo, "/labels"))
	if err != nil {
		return nil, err
	}
	type labelled struct{ Labels []label }
	recent, err := get[[]labelled](ctx, c, inRepo(repo, "/issues?state=all&sort=updated").page(1))
	if ignoreDenied(err) != nil {
		return nil, err
	}
	uses := map[label]int{}
	for _, thread := range recent {
		for _, name := range thread.Labels {
			uses[name]++
		}
	}
	slices.SortStableFunc(labels, func(a, b label) int { return cmp.Compare(uses[b], uses[a]) })

	var names []string
	for _, name := range labels[:min(len(labels), maxLabels)] {
		names = append(names, string(name))
	}
	return names, nil
}

// ChangeLabel adds a label to an issue or a pull request, or removes one. It leaves the
// others alone, and is safe to repeat.
func (c *Client) ChangeLabel(ctx context.Context, it item.Item, change item.LabelChange) error {
	if !change.Remove {
		body := map[string][]string{"labels": {change.Name}}
		return c.write(ctx, http.MethodPost, inRepo(it.Repo, "/issues/%d/labels", it.Thread.Number), body, nil)
	}
	// With its dot unescaped, the label "." would give the path that removes every label.
	name := strings.ReplaceAll(url.PathEscape(change.Name), ".", "%2E")
	err := c.write(ctx, http.MethodDelete, inRepo(it.Repo, "/issues/%d/labels/%s", it.Thread.Number, name), nil, nil)
	if HasStatus(err, http.StatusNotFound) && strings.Contains(err.Error(), "Label does not exist") {
		return nil
	}
	return err
}
