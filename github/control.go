package github

import (
	"context"
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/url"

	"github.com/pager/pager/item"
)

// Dispatch sends a repository_dispatch event. Nothing can tell afterwards whether
// one went through.
func Dispatch[Payload any](ctx context.Context, c *Client, repo item.Repo, event string, payload Payload) error {
	body := struct {
		Event   string  `json:"event_type"`
		Payload Payload `json:"client_payload"`
	}{Event: event, Payload: payload}
	return c.write(ctx, http.MethodPost, inRepo(repo, "/dispatches"), body, nil)
}

// SaveFile commits a file to a branch, and creates the branch if it does not exist. It is
// safe to repeat. The path must be safe in a URL.
func (c *Client) SaveFile(ctx context.Context, repo item.Repo, branch, path string, content []byte) error {
	if err := c.ensureBranch(ctx, repo, branch); err != nil {
		return fmt.Errorf("make the branch %s: %w", branch, err)
	}
	old, err := get[struct{ SHA string }](ctx, c, inRepo(repo, "/contents/%s?ref=%s", path, url.QueryEscape(branch)))
	if err != nil && !HasStatus(err, http.StatusNotFound) {
		return err
	}
	if old.SHA == blobSHA(content) {
		return nil
	}
	body := struct {
		Message string `json:"message"`
		Content []byte `json:"content"`
		Branch  string `json:"branch"`
		SHA     string `json:"sha,omitempty"`
	}{Message: "Save " + path + " [skip ci]", Content: content, Branch: branch, SHA: old.SHA}
	return c.write(ctx, http.MethodPut, inRepo(repo, "/contents/%s", path), body, nil)
}

// blobSHA returns git's object id for a file's content.
func blobSHA(content []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}

// ensureBranch creates a branch from the default branch, unless it exists.
func (c *Client) ensureBranch(ctx context.Context, repo item.Repo, branch string) error {
	type ref struct{ Object struct{ SHA string } }
	_, err := get[ref](ctx, c, inRepo(repo, "/git/ref/heads/%s", url.PathEscape(branch)))
	if !HasStatus(err, http.StatusNotFound) {
		return err
	}
	r, err := get[repository](ctx, c, inRepo(repo, ""))
	if err != nil {
		return err
	}
	from, err := get[ref](ctx, c, inRepo(repo, "/git/ref/heads/%s", url.PathEscape(r.DefaultBranch)))
	if err != nil {
		return err
	}
	body := map[string]string{"ref": "refs/heads/" + branch, "sha": from.Object.SHA}
	return c.write(ctx, http.MethodPost, inRepo(repo, "/git/refs"), body, nil)
}
