package records

import (
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// absences has one row, since each render reads all of them.
var absences = store.NewTable[[]item.Absence]("absences")

const onlyRow = "all"

// WithAbsences returns the policy with its [item.Policy.Absences].
func (r *Records) WithAbsences(tx *store.Tx, policy item.Policy) (item.Policy, error) {
	var err error
	policy.Absences, err = Lookup(r, tx, absences, onlyRow)
	return policy, err
}

// SetAbsence replaces a person's absence. One that has ended removes theirs.
func (r *Records) SetAbsence(tx *store.Tx, absence item.Absence) error {
	all, err := Lookup(r, tx, absences, onlyRow)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(a item.Absence) bool { return a.Person == absence.Person })
	if absence.Until.After(time.Now()) {
		all = append(all, absence)
	}
	return absences.Put(tx, onlyRow, all)
}
