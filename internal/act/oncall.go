package act

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/oncall"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// wordsOf returns the words of a command's argument, in lower case.
func wordsOf(argument string) []string {
	return strings.Fields(strings.ToLower(item.NormalizeSpaces(telegram.Cut(argument, maxArgumentLength))))
}

// handleOnCallCommand handles /oncall, alone or with "test", "reset", or a person and a time.
func (h messageHandler) handleOnCallCommand(argument string) error {
	words := wordsOf(argument)
	switch {
	case len(h.policy.OnCall.People) == 0:
		return h.replyWith(card.NoRotation)
	case len(words) == 0:
		return h.replyWithRotation()
	case slices.Equal(words, []string{"test"}):
		return h.startPractice()
	case slices.Equal(words, []string{"reset"}):
		return h.resetOverride()
	}
	login := strings.TrimPrefix(words[0], "@")
	person, known := h.policy.Responder(login)
	if !known {
		return h.replyWith(card.NotAPerson(login))
	}
	if len(words) == 1 {
		return h.replyWith(card.NoLength)
	}
	delay, err := item.ParseDelay(strings.Join(words[1:], " "))
	if err != nil {
		return h.replyWith(card.BadArgument(err.Error(), card.OnCallUsage))
	}
	return h.override(person.GitHub, delay.From(h.policy.Now()), person.GitHub+" "+string(delay))
}

func (h messageHandler) resetOverride() error {
	status, err := oncall.ReadStatus(h.actor.Records, h.tx, h.policy)
	if err != nil {
		return err
	}
	if !status.Shifts[0].Override {
		return h.replyWith(card.NoOverride)
	}
	return h.override("", time.Time{}, "reset")
}

// override changes who is on call. The audit log gets the command with the given argument.
func (h messageHandler) override(login string, until time.Time, argument string) error {
	if err := h.actor.OnCall.Override(h.tx, login, until); err != nil {
		return err
	}
	if err := h.auditCommand("oncall", argument); err != nil {
		return err
	}
	return h.replyWithRotation()
}

func (h messageHandler) auditCommand(command, argument string) error {
	return h.actor.Records.AuditCommand(h.tx, storedUser(h.message.From), command, argument)
}

func (h messageHandler) replyWithRotation() error {
	status, err := oncall.ReadStatus(h.actor.Records, h.tx, h.policy)
	if err != nil {
		return err
	}
	return h.replyWith(card.Rotation(status.Shifts, status.PagedFirst, h.actor.OnCall.ZoneOf(h.message.Chat)))
}

func (h messageHandler) startPractice() error {
	practice := item.Practice{At: time.Now().UTC(), By: storedUser(h.message.From).Name, Urgent: true}
	if err := h.actor.Intake.Apply(h.tx, item.SourcePractice, practice.Signal()); err != nil {
		return err
	}
	return h.replyWith(card.PracticeStarted)
}

// handleAwayCommand handles /away with a time, which "all" may follow, or with "off".
func (h messageHandler) handleAwayCommand(argument string) error {
	policy, err := h.actor.Records.WithAbsences(h.tx, h.policy)
	if err != nil {
		return err
	}
	person, zone := h.message.From.ID, h.actor.OnCall.ZoneOf(h.message.Chat)
	absence, isAway := policy.AbsenceOf(person, time.Now())
	describe := func(a item.Absence) telegram.HTML { return card.Away(a, len(policy.Team) == 1, zone) }
	words := wordsOf(argument)
	isOff := slices.Equal(words, []string{"off"})
	switch {
	case len(words) == 0 && isAway:
		return h.replyWith(describe(absence))
	case len(words) == 0:
		return h.replyWith(card.AwayUsage)
	case isOff && !isAway:
		return h.replyWith(card.NotAway)
	case isOff:
		return h.setAbsence(item.Absence{Person: person, Until: time.Now()}, "off", card.Back)
	}
	timeText, all := strings.CutSuffix(strings.Join(words, " "), " all")
	delay, err := item.ParseDelay(timeText)
	if err != nil {
		return h.replyWith(card.BadArgument(err.Error(), card.AwayUsage))
	}
	absence = item.Absence{Person: person, Until: delay.From(time.Now().In(h.actor.OnCall.ZoneOf(person))), All: all}
	return h.setAbsence(absence, strings.Join(words, " "), describe(absence))
}

func (h messageHandler) setAbsence(absence item.Absence, argument string, answer telegram.HTML) error {
	if err := h.actor.OnCall.SetAbsence(h.tx, absence); err != nil {
		return err
	}
	if err := h.auditCommand("away", argument); err != nil {
		return err
	}
	return h.replyWith(answer)
}

func (h messageHandler) handleDigestCommand() error {
	command := records.Message{Chat: h.message.Chat, Topic: h.message.Topic, ID: h.message.ID}
	return h.actor.OnCall.SendDigest(h.tx, h.message.From.ID, command)
}
