package github

import (
	"context"
	"slices"
	"strings"

	"github.com/pager/pager/item"
)

// Find reads the repositories that one entry of github.repos stands for. The
// empty entry stands for those that are watched by default.
func (c *Client) Find(ctx context.Context, entry string) (found []item.Repo, err error) {
	if entry != "" && !strings.Contains(entry, "*") {
		repo, err := c.Repo(ctx, entry)
		if err != nil {
			return nil, err
		}
		return []item.Repo{repo}, nil
	}
	for page := 1; page != 0 && page <= maxPages; {
		var repos []item.Repo
		if repos, page, err = c.Repos(ctx, entry == "", page); err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(repos, func(r item.Repo) bool { return entry != "" && !item.Glob(entry, r.Name) })...)
	}
	return found, nil
}
