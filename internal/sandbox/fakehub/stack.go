package fakehub

import "slices"

// Stack makes a stack of the pull requests, the first at the bottom. Each of the
// others gets the branch of the one below as its base, and sends "edited".
func (r *Repo) Stack(by string, pulls ...*Pull) {
	defer r.hub.lock()()
	for i, p := range pulls {
		p.stack = pulls
		p.stackBase = pulls[0].baseRef
		if i > 0 {
			p.changeBase(by, pulls[i-1].branch)
		}
	}
}

// below returns the pull requests under p in its stack, from the bottom up.
func (p *Pull) below() []*Pull { return p.stack[:max(slices.Index(p.stack, p), 0)] }

// restack follows a merge: the next pull request gets the stack's base. The
// merged one stays in the stack, so no position changes.
func (p *Pull) restack(by string) {
	if next := len(p.below()) + 1; next < len(p.stack) {
		p.stack[next].changeBase(by, p.stackBase)
	}
}

// stackJSON returns the field that a stacked pull request has.
func (p *Pull) stackJSON() object {
	if p.stack == nil {
		return nil
	}
	base := object{"ref": p.stackBase, "sha": p.stack[0].baseSHA}
	return object{"stack": object{"base": base, "size": len(p.stack), "position": len(p.below()) + 1}}
}
