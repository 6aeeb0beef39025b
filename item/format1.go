package item

import "strings"

// inFormat1 returns the offer as the release with store format 1 spelled it. That had
// English in some pins and choices where there are codes now. Its cards are still in
// people's chats, and the seals of their buttons were made from that spelling.
func (o Offer) inFormat1() Offer {
	switch o.Button {
	case Later, Ignore, Done:
		o.pin = format1Parts.Replace(o.pin)
	case Unfold:
		o.Choice = strings.Replace(o.Choice, SeveralRepos, "several repositories", 1)
	case Dismiss:
		o.Choice = format1Dismissals.Replace(o.Choice)
	case Confirm:
		if strings.HasPrefix(o.pin, string(Dismiss)) {
			o.pin = format1Dismissals.Replace(o.pin)
		}
	}
	return o
}

var format1Parts = strings.NewReplacer(
	" asked_for_review[", " asked for a review from[",
	" reviewed[", " reviewed it[",
	" is_asked", " is asked",
)

var format1Dismissals = strings.NewReplacer(
	FalsePositive, "False positive",
	WontFix, "Won't fix",
	UsedInTests, "Used in tests",
	Revoked, "Revoked",
)
