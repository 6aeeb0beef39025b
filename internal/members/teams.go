package members

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

const (
	readTeamsEvery = 24 * time.Hour
	// lookEvery is how soon a read that has failed is tried again.
	lookEvery = 15 * time.Minute
	// longestAwait bounds [Teams.Await]. An organisation may have hundreds of teams.
	longestAwait = 30 * time.Second
)

// A Roster is what GitHub has told of teams. It has a [Memberships] for each owner of a
// watched repository, by lower-case name.
type Roster map[string]Memberships

// Memberships are the slugs of each person's teams in one organisation, by lower-case login.
// A person has no entry if their teams are unknown, and an empty one if they are in none.
type Memberships map[string][]string

// AddTo returns the people with their learned teams added to those that they have.
func (r Roster) AddTo(people item.Team) item.Team {
	people = slices.Clone(people)
	for i := range people {
		person := &people[i]
		person.Teams = slices.Clone(person.Teams)
		for _, org := range slices.Sorted(maps.Keys(r)) {
			slugs, known := r[org][strings.ToLower(person.GitHub)]
			if known {
				person.KnownOrgs = append(person.KnownOrgs, org)
			}
			for _, slug := range slugs {
				person.Teams = append(person.Teams, org+"/"+slug)
			}
		}
	}
	return people
}

var teamsTable = store.NewTable[Memberships]("teams")

// TeamsConfig is what [Teams] works with.
type TeamsConfig struct {
	Records *records.Records
	GitHub  *github.Client // the shared credential
	Policy  func() item.Policy
	// Credential returns the client that acts for a person, and whether its token is their own.
	Credential func(telegramID int64) (client *github.Client, own bool)
	// OnChange is given the stored roster at the start, and then each new one.
	OnChange func(Roster)
	Log      *slog.Logger
}

// Teams keeps the [Roster] up to date. It reads an organisation at each start, once a day,
// and after [Teams.Expire]. It is safe for concurrent use.
type Teams struct {
	cfg    TeamsConfig
	roster Roster // only Run uses it, and never changes one that it has given out
	wake   chan struct{}
	await  chan chan struct{}

	mu     sync.Mutex
	readAt map[string]time.Time // when the last read of an organisation began, unless it failed
}

// NewTeams loads the stored roster. It makes no call.
func NewTeams(cfg TeamsConfig) (*Teams, error) {
	t := &Teams{
		cfg:    cfg,
		roster: Roster{},
		wake:   make(chan struct{}, 1),
		await:  make(chan chan struct{}),
		readAt: map[string]time.Time{},
	}
	owners, err := t.owners()
	if err != nil {
		return nil, err
	}
	for _, org := range owners {
		t.roster[org], err = records.Read(cfg.Records, func(tx *store.Tx) (Memberships, error) {
			return records.Lookup(cfg.Records, tx, teamsTable, org)
		})
		if err != nil {
			return nil, err
		}
	}
	cfg.OnChange(t.roster)
	return t, nil
}

// Run reads the teams whenever that is due, until ctx ends.
func (t *Teams) Run(ctx context.Context) {
	t.readDue(ctx)
	for {
		select {
		case <-t.wake:
			t.readDue(ctx)
		case <-time.After(lookEvery):
			t.readDue(ctx)
		case done := <-t.await:
			t.readDue(ctx)
			close(done)
		case <-ctx.Done():
			return
		}
	}
}

// Wake makes [Teams.Run] look for new organisations in the records now. It does not block.
func (t *Teams) Wake() {
	select {
	case t.wake <- struct{}{}:
	default: // a wake-up is pending already
	}
}

// Await is [Teams.Wake], but waits until their teams have been read, for half a minute at most.
func (t *Teams) Await(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestAwait)
	defer cancel()
	done := make(chan struct{})
	select {
	case t.await <- done:
	case <-ctx.Done():
		t.Wake()
	}
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// Expire has an organisation's teams read again now. It does not block.
func (t *Teams) Expire(org string) {
	t.setReadAt(strings.ToLower(org), time.Time{})
	t.Wake()
}

// ExpireAll is [Teams.Expire] for every organisation, as when the people have changed.
func (t *Teams) ExpireAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.readAt)
	t.Wake()
}

func (t *Teams) setReadAt(org string, at time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readAt[org] = at
}

func (t *Teams) isDue(org string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Since(t.readAt[org]) >= readTeamsEvery
}

// owners returns the lower-case owners of the watched repositories that may be organisations.
func (t *Teams) owners() ([]string, error) {
	policy := t.cfg.Policy()
	repos, err := t.cfg.Records.WatchedRepos(policy)
	var owners []string
	for _, repo := range repos {
		owner, _, _ := strings.Cut(strings.ToLower(repo.Name), "/")
		if _, isPerson := policy.Team.Find(owner); !isPerson && owner != "" {
			owners = append(owners, owner)
		}
	}
	slices.Sort(owners)
	return slices.Compact(owners), err
}

// readDue reads the organisations that are due. One that fails keeps what was known of it.
func (t *Teams) readDue(ctx context.Context) {
	owners, err := t.owners()
	errs := []error{err}
	reader := newTeamReader(t.cfg)
	if len(reader.people) == 0 {
		return // the owner's login is not known yet
	}
	for _, org := range owners {
		if !t.isDue(org) {
			continue
		}
		t.setReadAt(org, time.Now()) // before the read, so that an Expire during it is not lost
		memberships, err := reader.read(ctx, org)
		if err == nil {
			err = t.save(org, memberships)
		}
		if err != nil {
			t.setReadAt(org, time.Time{})
			errs = append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil && ctx.Err() == nil {
		t.cfg.Log.Warn("The people's teams could not be read", "error", err)
	}
}

func (t *Teams) save(org string, memberships Memberships) error {
	if maps.EqualFunc(memberships, t.roster[org], slices.Equal) {
		return nil
	}
	err := t.cfg.Records.Update(func(tx *store.Tx) error { return teamsTable.Put(tx, org, memberships) })
	if err != nil {
		return err
	}
	t.roster = maps.Clone(t.roster)
	t.roster[org] = memberships
	t.cfg.OnChange(t.roster)
	return nil
}
