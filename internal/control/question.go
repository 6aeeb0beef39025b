package control

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/httperr"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A script asks a question with "ask", and a card offers its options as buttons. The
// script reads the choice with "answer", or takes the question back with "withdraw".

// answersBranch is the branch of the control repository in which answers are saved.
const answersBranch = "pager-answers"

// questionID matches the ids that are safe as the name of a file.
var questionID = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)

var errNoQuestion = httperr.New(http.StatusNotFound, "id names no question that pager has")

// getQuestion returns the question with an id, or errNoQuestion.
func (c *Control) getQuestion(tx *store.Tx, id string) (item.Question, error) {
	if !questionID.MatchString(id) {
		return item.Question{}, badField("id", "must be 1 to 64 letters, digits, dots, dashes and underscores, "+
			"the first a letter or digit")
	}
	rec, err := c.Records.Get(tx, item.Question{Name: id}.Signal().ID())
	switch {
	case err != nil:
		return item.Question{}, err
	case rec.Damaged:
		return item.Question{}, records.ErrDamaged
	case rec.Question == nil:
		return item.Question{}, errNoQuestion
	default:
		return *rec.Question, nil
	}
}

// handleAsk makes a card of a question. Asking the same question again changes nothing.
func (h requestHandler) handleAsk() error {
	question := item.Question{Name: h.req.ID, Text: h.req.Question, Options: h.req.Options}
	if err := checkRequired("question", question.Text, maxQuestion); err != nil {
		return err
	}
	if err := checkOptions(question.Options); err != nil {
		return err
	}
	existing, err := h.control.getQuestion(h.tx, question.Name)
	if errors.Is(err, errNoQuestion) {
		return h.control.Intake.Apply(h.tx, item.SourceQuestion, question.Signal())
	}
	if err != nil {
		return err
	}
	if existing.Text != question.Text || !slices.Equal(existing.Options, question.Options) {
		return httperr.New(http.StatusConflict, "id was used for another question")
	}
	return nil
}

func checkOptions(options []string) error {
	distinct := map[string]bool{}
	for _, option := range options {
		if checkRequired("options", option, maxOption) != nil {
			return badField("options", "must each have 1 to 64 characters")
		}
		distinct[option] = true
	}
	if len(options) < 2 || len(options) > 4 || len(distinct) != len(options) {
		return badField("options", "must be two to four different texts")
	}
	return nil
}

// handleWithdraw settles a question that nobody has answered yet.
func (h requestHandler) handleWithdraw() error {
	question, err := h.control.getQuestion(h.tx, h.req.ID)
	if err != nil {
		return err
	}
	if err := checkLength("reason", h.req.Reason, maxReason); err != nil {
		return err
	}
	if question.Answer != nil {
		return httperr.New(http.StatusConflict, "id names a question that has been answered")
	}
	question.Withdrawn = true
	question.Reason = h.req.Reason
	return h.control.Intake.Apply(h.tx, item.SourceWithdrawal, question.Signal())
}

// An answerResponse is the response to "answer": one JSON object with the fields of both.
type answerResponse struct {
	Receipt
	Answer
}

func (c *Control) readAnswer(id string) (answerResponse, error) {
	question, err := records.Read(c.Records, func(tx *store.Tx) (item.Question, error) { return c.getQuestion(tx, id) })
	if err != nil {
		return answerResponse{}, err
	}
	return answerResponse{Receipt: Receipt{OK: true}, Answer: answerTo(question)}, nil
}

// Answered has a question's answer saved in the control repository, if there is one.
func (c *Control) Answered(tx *store.Tx, question item.Question) error {
	if c.Repo == "" || c.Policy().ReadOnly {
		return nil
	}
	_, err := c.saveAnswerFlow.StartIn(tx, answerTo(question))
	return err
}

// defineSaveAnswerFlow defines the flow "save-answer". Its name and those of its steps are stored data.
func (c *Control) defineSaveAnswerFlow() (err error) {
	spec := flow.Spec[Answer]{
		Name:     "save-answer",
		Together: flow.Together{Max: 1}, // commits to one branch would conflict with each other
		Tries:    8,
	}
	c.saveAnswerFlow, err = flow.Define(c.Engine, spec, c.runSaveAnswer)
	return err
}

// runSaveAnswer is the flow "save-answer". It commits the answer as a JSON file.
func (c *Control) runSaveAnswer(ctx context.Context, answer Answer) (struct{}, error) {
	var noDeadline time.Time
	controlRepo, err := c.readControlRepo(ctx, noDeadline, nil)
	if err != nil {
		return struct{}{}, err
	}
	err = flow.Do(ctx, "save", func(ctx context.Context) error {
		file, err := json.MarshalIndent(answer, "", "  ")
		if err != nil {
			return err
		}
		err = c.GitHub.SaveFile(ctx, controlRepo, answersBranch, "answers/"+answer.ID+".json", append(file, '\n'))
		if github.HasStatus(err, http.StatusConflict) {
			return err // the branch has moved meanwhile, so try again
		}
		return retry.Classify(err)
	})
	return struct{}{}, err
}
