package card

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// This file has the answers of /why and "pager why", as plain text. Package why gathers
// the facts.

// The answers that depend on nothing.
const (
	WhyUsage = "give the address of an issue, pull request, discussion, run, commit, " +
		"security alert, advisory or repository, or owner/name#12, or an item's id"
	WhyNoItem     = "pager has no such item. " + itemsExpire
	WhyNoAdvisory = "pager has no vulnerability report with this id. For an alert that cites it, give the alert's address."
	WhyDamaged    = "Its record is damaged."
)

const (
	itemsExpire = "Settled items are forgotten after 30 days."
	checkHook   = "Check that the hook sends this kind of event, or wait for the next poll."
)

// WhyUnknownRepo is the answer about a repository that pager has never heard from.
func WhyUnknownRepo(repo string) string {
	return "Nothing has arrived from " + repo + ". Check that github.repos names it, or that it has " +
		"a webhook to pager, and what that hook's Recent Deliveries page says. " +
		"In a team, what pager finds by following a person is known only to /why in their private chat."
}

// WhyUnwatchedRepo is the answer about a repository that the settings leave out.
func WhyUnwatchedRepo(repo string) string {
	return "pager leaves " + repo + " alone, because github.repos does not name it."
}

// A Hint says why pager may have no item for some kind of page, and what to try next.
type Hint string

// The hints.
const (
	RunHint Hint = checkHook +
		" A run is forgotten once a newer one has taken its place. For a fork's run, ask about its pull request."
	WorkflowHint   Hint = "No workflow is waiting for anyone. For one that stayed quiet, give the address of its newest run."
	DeploymentHint Hint = "No deployment is waiting for anyone. For one that has ended, give the address of its run."
	GeneralHint    Hint = checkHook + " " + itemsExpire
)

// WhyNothingFound is the answer about a page for which a watched repository has no item.
func WhyNothingFound(repo string, hint Hint) string {
	return fmt.Sprintf("pager knows %s, but has nothing on this. %s", repo, hint)
}

// WhyUnreadable adds to an answer about a repository which of its parts pager cannot read, if any.
func WhyUnreadable(answer string, parts []item.RepoPart) string {
	if len(parts) == 0 {
		return answer
	}
	return answer + " pager cannot read the repository's " + unreadableParts(parts).Visible() +
		`, so it can miss what needs you there. Check the credential's access with "pager doctor".`
}

// RepoFacts is what [WhyRepo] tells.
type RepoFacts struct {
	Name          string
	Open, Snoozed int       // its items, without security matters
	LastWebhook   time.Time // to within an hour; zero if none is known
	MutedUntil    time.Time // zero unless it is muted now
}

// WhyRepo is the answer about a watched repository as a whole.
func WhyRepo(f RepoFacts, policy item.Policy) string {
	answer := fmt.Sprintf("pager watches %s. Security matters apart, its items are: %d open, %d quiet after Later, Ignore or Done.",
		f.Name, f.Open, f.Snoozed)
	if f.LastWebhook.IsZero() {
		answer += " No webhook is known to be arriving from it."
	} else {
		answer += " A webhook last arrived within an hour of " + timeInSentence(f.LastWebhook, policy) + "."
	}
	if !f.MutedUntil.IsZero() {
		answer += " It is muted until " + timeInSentence(f.MutedUntil, policy) + "."
	}
	return answer
}

// An Obstacle is what keeps the chat from showing an item as it is now.
type Obstacle int

// The obstacles.
const (
	NoObstacle       Obstacle = iota
	ObstacleFolded            // it is in a storm summary
	ObstacleWithheld          // the chat is public, and the item is not
	ObstacleRefused           // trying again at once cannot help, so it is left to the schedule
	ObstacleOutage            // Telegram is failing
	ObstacleTurn              // it waits for the rate limit, or behind other cards
	ObstacleSchedule          // it has come due, and the schedule has not run since
)

// ItemFacts is what [WhyItem] tells. A time is zero if it does not apply.
type ItemFacts struct {
	Status   item.Status
	Decision item.Decision
	Turns    []item.Turn
	Silent   bool
	Urgent   bool
	InUpdate bool // it is a bot's pull request that a dependency update lists

	HasCard   bool
	NeedsCard bool               // a first card, or a new one
	IsShown   bool               // its card is in the chat, and nothing has failed or been withheld
	LastCard  *item.HistoryEntry // the sending of its newest card; nil if the history no longer has that
	LastSound time.Time          // of that card, or of a notice since

	Obstacle     Obstacle
	PendingSince time.Time
	PendingError string // the last failure to render it

	NoticeDue  time.Time
	ReturnsAt  time.Time // from Later
	MutedUntil time.Time // its repository, while the item is open
}

// WhyItem says what was decided about an item, and what came of that in the chat.
func WhyItem(f ItemFacts, policy item.Policy) string {
	turns := f.turns(policy)
	if len(turns) > 0 && onlySaysWhoseTurn(f.Decision.Reason) {
		f.Decision.Reason = item.Reason{}
	}
	sentences := append([]string{"It " + f.decision() + "."}, turns...)
	if f.HasCard {
		sentences = append(sentences, f.lastCard(policy))
	}
	if f.Obstacle != NoObstacle {
		sentences = append(sentences, f.obstacle(policy))
	}
	addIfSet := func(format string, t time.Time) {
		if !t.IsZero() {
			sentences = append(sentences, fmt.Sprintf(format, timeInSentence(t, policy)))
		}
	}
	addIfSet("It sounded a short while ago, so its next sound waits until %s.", f.NoticeDue)
	addIfSet("It comes back on %s.", f.ReturnsAt)
	addIfSet("Its repository is muted until %s, so only urgent cards sound.", f.MutedUntil)
	if f.InUpdate {
		sentences = append(sentences, "It belongs on the card of its dependency update.")
	}
	return strings.Join(sentences, " ")
}

// WhyForkRun turns the answer about a pull request into one about a run of its fork.
func WhyForkRun(aboutPull string) string {
	return "This is a fork's run, which counts towards its pull request's card. " + aboutPull
}

// decision is [Decision], except that it never says an item pages or shows if it has not.
func (f ItemFacts) decision() string {
	hasPaged := f.IsShown && !f.LastSound.IsZero()
	switch {
	case f.Decision.Treatment == item.TreatLeftOut:
		return Decision(f.Decision)
	case f.Status == item.StatusSettled && f.HasCard:
		return "needs nobody now " + DecisionReason(f.Decision)
	case f.Status != item.StatusOpen:
		return Decision(f.Decision)
	case f.Silent && !f.IsShown:
		return "should show silently " + DecisionReason(f.Decision)
	case f.Silent || hasPaged:
		return Decision(f.Decision)
	case f.Urgent:
		return "should page urgently " + DecisionReason(f.Decision)
	default:
		return "should page " + DecisionReason(f.Decision)
	}
}

// onlySaysWhoseTurn reports whether a reason adds nothing to a list of the item's turns.
func onlySaysWhoseTurn(r item.Reason) bool {
	return r.Code == item.ReasonAnyonesTurn || r.Code == item.ReasonPersonsTurn || r.Code == item.ReasonRequest
}

// turns returns a sentence for each person who has one of the first turns that wait.
func (f ItemFacts) turns(policy item.Policy) []string {
	var people []string
	byPerson := map[string][]item.Turn{}
	for _, turn := range f.Turns[:min(len(f.Turns), listedTurns)] {
		if turn.Reason == item.TurnOther {
			continue
		}
		if byPerson[turn.Person] == nil {
			people = append(people, turn.Person)
		}
		byPerson[turn.Person] = append(byPerson[turn.Person], turn)
	}
	var sentences []string
	for _, person := range people {
		sentences = append(sentences, turnSentence(byPerson[person], policy))
	}
	return sentences
}

// turnSentence tells of one person's turns. It gives each reason as rules spell it.
func turnSentence(turns []item.Turn, policy item.Policy) string {
	var since time.Time
	var reasons []string
	for _, turn := range turns {
		since = earlier(since, turn.Since)
		reason := "“" + string(turn.Reason) + "”"
		if by := turn.Cause.By.Login; by != "" && turn.Person != item.Anyone {
			reason += " (from " + by + ")"
		}
		reasons = append(reasons, reason)
	}
	sentence := "It is " + Whose(turns[0].Person) + "'s turn"
	if !since.IsZero() {
		sentence += " since " + timeInSentence(since, policy)
	}
	if len(reasons) > 1 {
		return sentence + ", with the reasons " + strings.Join(reasons, " and ") + "."
	}
	return sentence + ", with the reason " + reasons[0] + "."
}

// lastCard says when the item's card went out, and whether it sounded.
func (f ItemFacts) lastCard(policy item.Policy) string {
	sent := "It has a card."
	if f.LastCard != nil {
		sent = fmt.Sprintf("On %s %s.", timeInSentence(f.LastCard.At, policy), HistoryEntry(*f.LastCard))
	}
	switch {
	case !f.LastSound.IsZero():
		return sent + " It last sounded on " + timeInSentence(f.LastSound, policy) + "."
	case f.LastCard == nil:
		return sent + " It has made no sound."
	default:
		return sent // it says that the card was sent silently
	}
}

func (f ItemFacts) obstacle(policy item.Policy) string {
	subject := "A change to its card"
	switch {
	case !f.HasCard:
		subject = "Its card"
	case f.NeedsCard:
		subject = "Its new card"
	}
	since := timeInSentence(f.PendingSince, policy)
	failure := cmp.Or(f.PendingError, "the log has the reason")

	switch f.Obstacle {
	case ObstacleFolded:
		return "It has no card: it came in a storm or was already waiting, so it was folded into the summary."
	case ObstacleWithheld:
		return "It is withheld, since its chat is public, and it is a private or a security matter. " +
			"Make the chat private, or send it elsewhere with a rule."
	case ObstacleRefused:
		return fmt.Sprintf("%s was refused (%s). The schedule tries again at each run.", subject, failure)
	case ObstacleOutage:
		return fmt.Sprintf("%s has been waiting since %s, because Telegram is failing (%s).", subject, since, failure)
	case ObstacleTurn:
		return fmt.Sprintf("%s has been waiting since %s for its turn under Telegram's limit, or behind other cards.", subject, since)
	case ObstacleSchedule:
		return subject + " has come due, and waits for the schedule."
	default:
		return ""
	}
}

func timeInSentence(t time.Time, policy item.Policy) string {
	return t.In(cmp.Or(policy.Zone, time.Local)).Format("2 Jan at 15:04")
}
