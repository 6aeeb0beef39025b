package fakehub

import (
	"slices"
	"strings"
)

// defaultPatch is the patch of a file that [PullSpec.Patches] does not name.
const defaultPatch = "@@ -1,2 +1,2 @@\n package main\n-// before\n+// after"

func (p *Pull) patchOf(path string) (patch string, added, deleted int) {
	patch, given := p.patches[path]
	if !given {
		patch = defaultPatch
	}
	return patch, strings.Count(patch, "\n+"), strings.Count(patch, "\n-")
}

func (p *Pull) sizeJSON() object {
	if p.patches == nil {
		n := len(p.commits)
		return object{"changed_files": n, "additions": 12 * n, "deletions": 3 * n}
	}
	additions, deletions := 0, 0
	for _, path := range p.files {
		_, added, deleted := p.patchOf(path)
		additions += added
		deletions += deleted
	}
	return object{"changed_files": len(p.files), "additions": additions, "deletions": deletions}
}

// listFiles leaves out the patch of a binary file, and lists 3,000 files at most.
func (p *Pull) listFiles(c *call) reply {
	const maxListed = 3000
	return ok(mapSlice(paginate(c, p.files[:min(len(p.files), maxListed)]), func(path string) object {
		patch, added, deleted := p.patchOf(path)
		file := object{"filename": path, "status": "modified", "additions": added, "deletions": deleted, "changes": added + deleted}
		if patch != "" {
			file["patch"] = patch
		}
		return file
	}))
}

// history returns the commits that runs on the default branch were started for, the oldest first.
func (r *Repo) history() (commits []commit) {
	for _, run := range r.runs {
		onDefault := run.headRepo == r && run.branch == r.defaultBranch()
		if onDefault && !slices.Contains(commits, run.head) {
			commits = append(commits, run.head)
		}
	}
	return commits
}

// compareCommits knows only the commits of [Repo.history]. It lists the newest 250.
func compareCommits(c *call) reply {
	const maxListed = 250
	history := c.repo.history()
	baseSHA, headSHA, _ := strings.Cut(c.PathValue("basehead"), "...")
	base := slices.IndexFunc(history, func(m commit) bool { return m.sha == baseSHA })
	head := slices.IndexFunc(history, func(m commit) bool { return m.sha == headSHA })
	if base < 0 || head < 0 {
		return notFound()
	}
	added := history[min(base, head)+1 : head+1]
	return ok(object{
		"status":   ifElse(base == head, "identical", ifElse(base < head, "ahead", "behind")),
		"ahead_by": len(added), "behind_by": max(0, base-head), "total_commits": len(added),
		"commits": mapSlice(added[max(0, len(added)-maxListed):], c.repo.commitJSON),
	})
}

func (r *Repo) commitJSON(m commit) object {
	signed := signature(m.Author).with(object{"date": m.at})
	return object{
		"sha": m.sha, "html_url": r.htmlURL("commit", m.sha),
		"author": r.hub.user(m.Author), "committer": r.hub.user(ifElse(m.Verified, "web-flow", m.Author)),
		"commit": object{
			"message": m.Message, "author": signed, "committer": signed,
			"verification": object{"verified": m.Verified, "reason": ifElse(m.Verified, "valid", "unsigned")},
		},
	}
}
