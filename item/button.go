package item

// A Button is something that can be pressed on a card. Its value is in the data of
// buttons that have been sent, so it never changes. It has eight bytes at most.
type Button string

// The buttons.
const (
	Later  Button = "later"
	Ignore Button = "ignore"
	Done   Button = "done"
	Undo   Button = "undo"
	Ack    Button = "ack"
	Cancel Button = "cancel"
	Stop   Button = "stop"
	Unfold Button = "unfold" // gives some items in a storm summary their own cards
	Answer Button = "answer" // one of a question's options
	Retry  Button = "retry"  // starts pager's own failed runs again
	Diff   Button = "diff"   // answers with a pull request's changes
	More   Button = "more"   // shows a thread's other buttons, or the next page of labels
	Less   Button = "less"   // hides those buttons again

	Confirm        Button = "confirm"
	Reply          Button = "reply"
	Post           Button = "post"
	Close          Button = "close"
	Label          Button = "label"
	Assign         Button = "assign"
	Spam           Button = "spam"
	Approve        Button = "approve"
	RequestChanges Button = "changes"
	Merge          Button = "merge"
	MergeWhenGreen Button = "auto"  // merges one pull request once its pending checks have passed
	MergeUpdate    Button = "green" // merges the green pull requests of a dependency update
	Allow          Button = "allow"
	Rerun          Button = "rerun"
	Deploy         Button = "deploy"
	Reject         Button = "reject"
	Dismiss        Button = "dismiss"
	Draft          Button = "draft"
	Fix            Button = "fix"
)

// A buttonRow declares what a button is. The zero row is the safest: such a button
// counts as writing to GitHub, asks for confirmation, and needs one's own token.
type buttonRow struct {
	button Button
	// effect is what a press does.
	effect Effect
	// local is set if it changes only pager's own records. read_only removes all others.
	local bool
	// token is whose token may carry out its action.
	token TokenNeed
	// choiceConfirms is set if the choice that it asks for starts its action, with no Confirm.
	choiceConfirms bool
	// repeatable is set if it stays on the card after its action has succeeded.
	repeatable bool
	// job is set if the control repository carries out its action, and answers later.
	job bool
	// proposable is set if the control repository may put its Confirm on a card.
	proposable bool
}

var buttons = []buttonRow{
	{button: Later, effect: EffectSnooze, local: true},
	{button: Ignore, effect: EffectSnooze, local: true},
	{button: Done, effect: EffectSnooze, local: true},
	{button: Undo, effect: EffectUnsnooze, local: true},
	{button: Ack, effect: EffectAcknowledge, local: true},
	{button: Cancel, effect: EffectDropPrompt, local: true},
	{button: Stop, effect: EffectStopAction, local: true},
	{button: Unfold, effect: EffectUnfold, local: true},
	{button: Answer, effect: EffectAnswer, local: true},
	{button: Retry, effect: EffectRetryRuns, local: true},
	{button: Diff, effect: EffectShowDiff, local: true},
	{button: More, effect: EffectAsk, local: true},
	{button: Less, effect: EffectDropPrompt, local: true},

	{button: Confirm, effect: EffectStartAction},
	{button: Reply, effect: EffectAskForComment, token: AnyToken},
	{button: Post, effect: EffectStartAction, token: AnyToken},
	{button: Close, effect: EffectAsk, token: AnyToken, proposable: true, choiceConfirms: true},
	{button: Label, effect: EffectAsk, token: AnyToken, choiceConfirms: true, repeatable: true},
	{button: Assign, effect: EffectAsk, token: AnyToken, choiceConfirms: true, repeatable: true},
	{button: Spam, effect: EffectAsk, token: AnyToken},
	// Another person may review, more pull requests may turn green, and a merge queue
	// may drop a pull request without a webhook. So these are repeatable.
	{button: RequestChanges, effect: EffectAskForComment, token: OwnToken, repeatable: true},
	{button: Approve, effect: EffectAsk, token: OwnToken, proposable: true, repeatable: true},
	{button: Merge, effect: EffectAsk, token: MergeToken, proposable: true, repeatable: true},
	{button: MergeWhenGreen, effect: EffectAsk, token: MergeToken, repeatable: true},
	{button: MergeUpdate, effect: EffectAsk, token: MergeToken, repeatable: true},
	{button: Allow, effect: EffectAsk, token: AnyToken, proposable: true},
	{button: Rerun, effect: EffectStartAction, token: AnyToken, proposable: true},
	{button: Deploy, effect: EffectAsk, token: OwnToken, proposable: true},
	{button: Reject, effect: EffectAsk, token: OwnToken, proposable: true},
	{button: Dismiss, effect: EffectAsk, token: AnyToken},
	{button: Draft, effect: EffectStartAction, token: AnyToken, job: true},
	{button: Fix, effect: EffectStartAction, token: AnyToken, job: true},
}

// A TokenNeed says whose GitHub token an action may use.
type TokenNeed int

// Whose token will do.
const (
	// OwnToken is for what speaks for a person on GitHub, such as an approval.
	OwnToken TokenNeed = iota
	// MergeToken is the person's own, or the shared one where the settings allow that.
	MergeToken
	// AnyToken is the person's own if they have one, and otherwise the shared one.
	AnyToken
)

func (b Button) row() buttonRow {
	for _, row := range buttons {
		if row.button == b {
			return row
		}
	}
	return buttonRow{}
}

// Buttons returns every button.
func Buttons() []Button {
	var all []Button
	for _, row := range buttons {
		all = append(all, row.button)
	}
	return all
}

// Writes reports whether the button leads to a change on GitHub.
func (b Button) Writes() bool { return !b.row().local }

// HasAction reports whether the button names an [Action]. Confirm and Reply do not:
// they only lead to another button's.
func (b Button) HasAction() bool { return b.Writes() && b != Confirm && b != Reply }

// Asks reports whether a card can have a [Prompt] for the button.
func (b Button) Asks() bool {
	row := b.row()
	asksOnPress := row.effect == EffectAsk || row.effect == EffectAskForComment
	return asksOnPress || row.proposable || b.snoozes() || b == Post
}

// IsConfirmedByChoice reports whether a choice starts the button's action, with no Confirm.
func (b Button) IsConfirmedByChoice() bool { return b.row().choiceConfirms }

// Merges reports whether the button merges pull requests.
func (b Button) Merges() bool { return b == Merge || b == MergeWhenGreen || b == MergeUpdate }

// TakesText reports whether the button asks the person to type something.
func (b Button) TakesText() bool { return b.row().effect == EffectAskForComment }

// postsText reports whether the button's action publishes what was typed.
func (b Button) postsText() bool { return b == Post || b == RequestChanges }

// snoozes reports whether the button is Later, Ignore or Done.
func (b Button) snoozes() bool { return b.row().effect == EffectSnooze }

// IsJob reports whether the button hands work to the control repository.
func (b Button) IsJob() bool { return b.row().job }

// IsProposable reports whether the control repository may propose the button.
func (b Button) IsProposable() bool { return b.row().proposable }

// Token returns whose token the button needs. A button that writes nothing needs none.
func (b Button) Token() TokenNeed {
	if !b.Writes() {
		return AnyToken
	}
	return b.row().token
}
