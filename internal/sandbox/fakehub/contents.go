package fakehub

import (
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"path"
	"strings"
)

// tree is the files of one commit. It never changes.
type tree struct {
	commit string
	files  map[string]string
}

// branch returns a branch's head, or nil. The default one always exists.
func (r *Repo) branch(name string) *tree {
	if name == r.defaultBranch() && r.branches[name] == nil {
		r.branches[name] = &tree{commit: newSHA()}
	}
	return r.branches[name]
}

// File returns the text of a file on a branch, and whether it is there.
func (r *Repo) File(branch, path string) (text string, exists bool) {
	defer r.hub.lock()()
	text, exists = cmp.Or(r.branch(branch), &tree{}).files[path]
	return text, exists
}

// SetFile commits a file. A branch that is new starts from the default one.
func (r *Repo) SetFile(branch, path, text string) {
	defer r.hub.lock()()
	r.setFile(branch, path, text)
}

func (r *Repo) setFile(branch, path, text string) {
	files := map[string]string{}
	maps.Copy(files, cmp.Or(r.branch(branch), r.branch(r.defaultBranch())).files)
	files[path] = text
	r.branches[branch] = &tree{commit: newSHA(), files: files}
	r.pushed = now()
}

func (r *Repo) ref(branch string) object {
	commit := r.branch(branch).commit
	return object{
		"ref": "refs/heads/" + branch, "url": r.apiURL("git/refs/heads", branch),
		"object": object{"type": "commit", "sha": commit, "url": r.apiURL("git/commits", commit)},
	}
}

func getRef(c *call) reply {
	if c.repo.branch(c.PathValue("branch")) == nil {
		return notFound()
	}
	return ok(c.repo.ref(c.PathValue("branch")))
}

func getTagRef(c *call) reply {
	tag := c.PathValue("tag")
	sha, exists := c.repo.tags[tag]
	if !exists {
		return notFound()
	}
	return ok(object{
		"ref": "refs/tags/" + tag, "url": c.repo.apiURL("git/refs/tags", tag),
		"object": object{"type": "commit", "sha": sha, "url": c.repo.apiURL("git/commits", sha)},
	})
}

// SetTag points a tag at a new object, as moving or annotating it does.
func (r *Repo) SetTag(name string) {
	defer r.hub.lock()()
	r.tags[name] = newSHA()
}

func postRef(c *call) reply {
	return decodeBody(c, func(in struct{ Ref, SHA string }) reply {
		if tag, isTag := strings.CutPrefix(in.Ref, "refs/tags/"); isTag {
			c.repo.tags[tag] = in.SHA
			return created(object{"ref": in.Ref})
		}
		name, isBranch := strings.CutPrefix(in.Ref, "refs/heads/")
		switch {
		case !isBranch || name == "":
			return refuse(http.StatusUnprocessableEntity, "Reference name must start with 'refs/' and have at least two slashes.")
		case c.repo.branch(name) != nil:
			return refuse(http.StatusUnprocessableEntity, "Reference already exists")
		}
		for _, head := range c.repo.branches {
			if head.commit == in.SHA {
				c.repo.branches[name] = head
				return created(c.repo.ref(name))
			}
		}
		return refuse(http.StatusUnprocessableEntity, "Object does not exist")
	})
}

// blobSHA is git's name for a file's text.
func blobSHA(text string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text)))
}

func (r *Repo) file(branch, name string) object {
	text := r.branch(branch).files[name]
	return object{
		"type": "file", "name": path.Base(name), "path": name, "sha": blobSHA(text), "size": len(text),
		"html_url": r.htmlURL("blob", branch, name),
	}
}

func getContents(c *call) reply {
	branch := cmp.Or(c.query("ref"), c.repo.defaultBranch())
	name := c.PathValue("path")
	if c.repo.branch(branch) == nil {
		return refuse(http.StatusNotFound, "No commit found for the ref "+branch)
	}
	text, exists := c.repo.branch(branch).files[name]
	if !exists {
		return notFound()
	}
	return ok(c.repo.file(branch, name).with(object{
		"encoding": "base64", "content": base64.StdEncoding.EncodeToString([]byte(text)) + "\n",
	}))
}

type fileUpdate struct {
	Message, Branch, SHA string
	Content              *string
}

func putContents(c *call) reply {
	return decodeBody(c, func(in fileUpdate) reply {
		r := c.repo
		branch := cmp.Or(in.Branch, c.repo.defaultBranch())
		name := c.PathValue("path")
		if in.Message == "" || in.Content == nil {
			return invalid(`"message" or "content" wasn't supplied.`)
		}
		text, err := base64.StdEncoding.DecodeString(*in.Content)
		old, exists := cmp.Or(r.branch(branch), &tree{}).files[name]
		switch {
		case err != nil:
			return refuse(http.StatusUnprocessableEntity, "content is not valid Base64")
		case strings.HasPrefix(name, ".github/workflows/") && !c.token.grants(Workflows, true):
			return c.notGranted(Workflows)
		case r.branch(branch) == nil:
			return refuse(http.StatusNotFound, "Branch "+branch+" not found")
		case exists && in.SHA == "":
			return invalid(`"sha" wasn't supplied.`)
		case exists && in.SHA != blobSHA(old):
			return refuse(http.StatusConflict, name+" does not match "+in.SHA)
		}
		r.setFile(branch, name, string(text))
		r.pushToPulls(c.token.Login, branch)
		body := object{"content": r.file(branch, name), "commit": object{"sha": r.branch(branch).commit, "message": in.Message}}
		return reply{status: ifElse(exists, http.StatusOK, http.StatusCreated), body: body}
	})
}
