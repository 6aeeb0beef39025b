package fakehub

import (
	"net/http"
	"slices"
)

// listBranchRules lists the rules that rulesets put on a branch. It says nothing
// of classic branch protection.
func listBranchRules(c *call) reply {
	settings, rules := c.repo.settings, []object{}
	if c.hub.quirks.RulesAreClassic {
		return ok(rules)
	}
	if settings.MergeQueue {
		rules = append(rules, object{"type": "merge_queue", "parameters": object{"merge_method": "MERGE"}})
	}
	if n := settings.RequiredApprovals; n > 0 || len(settings.BranchMethods) > 0 {
		methods := ifElse(len(settings.BranchMethods) > 0, settings.BranchMethods, []string{"merge", "squash", "rebase"})
		parameters := object{"required_approving_review_count": n, "allowed_merge_methods": methods}
		rules = append(rules, object{"type": "pull_request", "parameters": parameters})
	}
	if settings.LinearHistory {
		rules = append(rules, object{"type": "required_linear_history"})
	}
	if len(settings.RequiredChecks) > 0 {
		checks := mapSlice(settings.RequiredChecks, func(name string) object { return object{"context": name} })
		rules = append(rules, object{"type": "required_status_checks", "parameters": object{"required_status_checks": checks}})
	}
	return ok(paginate(c, rules))
}

// protectionNode is a branch's classic protection, or null if it has none.
func (r *Repo) protectionNode() object {
	if !r.hub.quirks.RulesAreClassic {
		return nil
	}
	return object{"__typename": "RefUpdateRule", "requiredStatusCheckContexts": slices.Clone(r.settings.RequiredChecks)}
}

// getPermission tells what a user may do. Anyone may read a public repository.
func getPermission(c *call) reply {
	if c.access(c.repo) < writeAccess {
		return refuse(http.StatusForbidden, "Must have push access to view collaborator permission.")
	}
	login := c.PathValue("login")
	names := map[access]string{noAccess: "none", readAccess: "read", writeAccess: "write", adminAccess: "admin"}
	name := names[c.repo.access(login)]
	return ok(object{"permission": name, "role_name": name, "user": c.hub.user(login)})
}
