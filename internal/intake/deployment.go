package intake

import (
	"fmt"

	"github.com/pager/pager/item"
)

// withRunEnd keeps a late request for a review from paging after its run has ended.
//
// The signal that a run has ended names no environment, so it has a lookup key and reaches
// only the deployments that are stored already. It is therefore also kept as a receipt. A
// deployment of that run that arrives afterwards is returned with the run ended.
func (b batch) withRunEnd(s item.Signal) (item.Signal, error) {
	deployment := *s.Deployment
	receipt := fmt.Sprint("ended ", item.RunLookupKey(s.Repo.ID, deployment.Run.ID), deployment.Run.Attempt)
	if s.LookupKey != "" {
		_, err := b.records.MarkSeen(b.tx, receipt)
		return s, err
	}
	ended, err := b.records.WasSeen(b.tx, receipt)
	if err != nil {
		return s, err
	}
	if ended && deployment.Run.Result == item.Running {
		deployment.Run.Result = item.Inconclusive
		s.Deployment = &deployment
	}
	return s, nil
}

// withPeople finds those of the team who are among a deployment's required reviewers.
func (b batch) withPeople(s item.Signal) item.Signal {
	deployment := *s.Deployment
	deployment.People = nil
	for _, reviewer := range deployment.Reviewers {
		people, _ := b.policy.Team.Addressees(reviewer)
		deployment.People = append(deployment.People, people...)
	}
	s.Deployment = &deployment
	return s
}
