package fakehub

import (
	"cmp"
	"slices"
)

// DeploySpec describes a deployment by a service outside Actions.
type DeploySpec struct {
	Environment           string
	By                    string // "deployer[bot]" by default
	Production, Transient bool   // GitHub's flags, which most services leave unset
}

// A deploymentLog is a deployment as the API lists it, with its statuses.
type deploymentLog struct {
	record
	repo     *Repo
	spec     DeploySpec
	sha, ref string
	statuses []object // the newest first
}

func (r *Repo) newDeployment(spec DeploySpec, sha, ref string) *deploymentLog {
	d := &deploymentLog{record: r.newRecord(), repo: r, spec: spec, sha: sha, ref: ref}
	r.deployments = append(r.deployments, d)
	return d
}

// Deploy deploys the default branch's head from outside Actions. It sends deployment_status
// "in_progress", and then the state: "success", "failure" or "error".
func (r *Repo) Deploy(spec DeploySpec, state string) {
	defer r.hub.lock()()
	spec.By = cmp.Or(spec.By, "deployer[bot]")
	d := r.newDeployment(spec, r.head(), r.defaultBranch())
	for _, state := range []string{"in_progress", state} {
		status := d.addStatus(state, "https://deploy.example/"+toString(d.id))
		r.emit("deployment_status", "created", spec.By, object{"deployment_status": status, "deployment": d.json()})
	}
}

func (d *deploymentLog) addStatus(state, url string) object {
	hub := d.repo.hub
	at := d.repo.touch(&d.record)
	status := (&record{id: hub.newID(), created: at, updated: at}).json("DES").with(object{
		"state": state, "environment": d.spec.Environment, "creator": hub.user(d.spec.By), "description": "",
		"target_url": url, "log_url": url,
	})
	d.statuses = slices.Insert(d.statuses, 0, status)
	return status
}

func (d *deploymentLog) json() object {
	return d.record.json("DE").with(object{
		"sha": d.sha, "ref": d.ref, "task": "deploy", "environment": d.spec.Environment, "creator": d.repo.hub.user(d.spec.By),
		"production_environment": d.spec.Production, "transient_environment": d.spec.Transient,
	})
}

// listDeployments is newest first by creation.
func listDeployments(c *call) reply {
	all := filter(c.repo.deployments, func(d *deploymentLog) bool { return c.matchesFilter("environment", d.spec.Environment) })
	slices.Reverse(all)
	return ok(mapSlice(paginate(c, all), (*deploymentLog).json))
}

func listDeploymentStatuses(c *call) reply {
	d := find(c.repo.deployments, func(d *deploymentLog) bool { return toString(d.id) == c.PathValue("id") })
	if d == nil {
		return notFound()
	}
	return ok(paginate(c, d.statuses))
}
