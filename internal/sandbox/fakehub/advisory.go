package fakehub

// AdvisorySpec describes a private vulnerability report.
type AdvisorySpec struct {
	By                   string // "" makes the author null
	Summary, Description string
	Severity             string // "" is null
}

// Advisory is a repository security advisory. Until it is published, only those
// who may write can see it.
type Advisory struct {
	repo *Repo
	record
	spec      AdvisorySpec
	state     string
	publisher string
}

// ReportAdvisory files a report and sends repository_advisory "reported".
func (r *Repo) ReportAdvisory(s AdvisorySpec) *Advisory {
	defer r.hub.lock()()
	a := &Advisory{repo: r, record: r.newRecord(), spec: s, state: "triage"}
	r.advisories = append(r.advisories, a)
	r.emit("repository_advisory", "reported", s.By, object{"repository_advisory": a.json()})
	return a
}

// ID returns the advisory's GHSA id.
func (a *Advisory) ID() string { return ghsaID(a.id) }

// State returns "triage", "draft", "published" or "closed".
func (a *Advisory) State() string {
	defer a.repo.hub.lock()()
	return a.state
}

// Accept turns the report into a draft. GitHub sends no webhook for that.
func (a *Advisory) Accept() {
	defer a.repo.hub.lock()()
	a.setState("draft")
}

// Close closes the report. GitHub sends no webhook for that.
func (a *Advisory) Close() {
	defer a.repo.hub.lock()()
	a.setState("closed")
}

// Publish publishes the advisory and sends "published".
func (a *Advisory) Publish(by string) {
	defer a.repo.hub.lock()()
	a.publisher = by
	a.setState("published")
	a.repo.emit("repository_advisory", "published", by, object{"repository_advisory": a.json()})
}

func (a *Advisory) setState(state string) {
	a.state = state
	a.repo.touch(&a.record)
}

// ghsaID spells an id in the alphabet of advisory ids.
func ghsaID(id int64) string {
	const alphabet = "23456789cfghjmpqrvwx"
	s := []byte("GHSA-....-....-....")
	for i := range s {
		if s[i] == '.' {
			s[i] = alphabet[id%int64(len(alphabet))]
			id /= int64(len(alphabet))
		}
	}
	return string(s)
}

func (a *Advisory) json() object {
	r := a.repo
	when := func(state string) any { return ifElse[any](a.state == state, a.updated, nil) }
	return object{
		"ghsa_id": a.ID(), "cve_id": nil, "state": a.state,
		"url": r.apiURL("security-advisories", a.ID()), "html_url": r.htmlURL("security/advisories", a.ID()),
		"summary": a.spec.Summary, "description": orNull(a.spec.Description), "severity": orNull(a.spec.Severity),
		"author": r.hub.user(a.spec.By), "publisher": r.hub.user(a.publisher),
		"submission": object{"accepted": oneOf(a.state, "draft", "published")},
		"created_at": a.created, "updated_at": a.updated,
		"published_at": when("published"), "closed_at": when("closed"), "withdrawn_at": nil,
	}
}

func (c *call) advisories() []*Advisory {
	insider := c.access(c.repo) >= writeAccess
	return filter(c.repo.advisories, func(a *Advisory) bool { return insider || a.state == "published" })
}

func advisoryOf(c *call) *Advisory {
	return find(c.advisories(), func(a *Advisory) bool { return a.ID() == c.PathValue("id") })
}

func listAdvisories(c *call) reply {
	advisories := filter(c.advisories(), func(a *Advisory) bool { return c.matchesFilter("state", a.state) })
	return cursorPage(c, "after", sorted(c, advisories, "desc"), (*Advisory).json)
}

func (a *Advisory) get(*call) reply { return ok(a.json()) }
