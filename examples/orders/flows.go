package main

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

const (
	// An order over this many cents needs a person's approval.
	approvalAbove   = 100_000
	approvalTimeout = 3 * 24 * time.Hour
)

// An Order is what a customer buys.
type Order struct {
	ID    string `json:"id"`
	Card  string `json:"card"`
	Items []Item `json:"items"`
}

// An Item is shipped in a parcel of its own.
type Item struct {
	Name  string `json:"name"`
	Cents int    `json:"cents"`
}

func (o Order) cents() (total int) {
	for _, item := range o.Items {
		total += item.Cents
	}
	return total
}

// An Outcome is how an order ended.
type Outcome struct {
	Parcels       []string `json:"parcels,omitempty"`
	RefundedCents int      `json:"refunded_cents,omitempty"`
}

// A Decision approves or rejects an order.
type Decision struct {
	Approved bool `json:"approved"`
}

var decided = flow.NewEvent[Decision]("order.decided")

type shop struct {
	db       *store.DB
	engine   *flow.Engine
	provider provider
	orders   *flow.Flow[Order, Outcome]
	shipping *flow.Flow[Item, string]
}

func (s *shop) defineFlows(fulfil func(*shop, context.Context, Order) (Outcome, error), settleAt string) (err error) {
	orderSpec := flow.Spec[Order]{Name: "order", Key: func(o Order) string { return o.ID }}
	s.orders, err = flow.Define(s.engine, orderSpec, func(ctx context.Context, o Order) (Outcome, error) {
		return fulfil(s, ctx, o)
	})
	if err != nil {
		return err
	}
	s.shipping, err = flow.Define(s.engine, flow.Spec[Item]{Name: "ship"}, s.ship)
	if err != nil {
		return err
	}
	settling, err := flow.Define(s.engine, flow.Spec[struct{}]{Name: "settle"}, s.settle)
	if err != nil {
		return err
	}
	return settling.SetSchedules(flow.Schedule[struct{}]{Name: "nightly", Cron: settleAt})
}

// fulfil is the flow of an order. Its first version was payAndShip alone.
func (s *shop) fulfil(ctx context.Context, order Order) (Outcome, error) {
	if flow.Patched(ctx, "screen first") { // false for an order that the first version has charged
		if _, err := s.callOnce(ctx, "screen", call{Card: order.Card}); err != nil {
			return Outcome{}, err
		}
	}
	return s.payAndShip(ctx, order)
}

func (s *shop) payAndShip(ctx context.Context, order Order) (Outcome, error) {
	payment, err := s.callOnce(ctx, "charge", call{Card: order.Card, Cents: order.cents()})
	if err != nil {
		return Outcome{}, err
	}

	outcome := Outcome{RefundedCents: order.cents()}
	if isApproved(ctx, order) {
		outcome, err = s.shipItems(ctx, order.Items)
		if err != nil {
			return Outcome{}, err
		}
	}

	// Compensate for whatever was paid and not shipped.
	if outcome.RefundedCents > 0 {
		_, err = s.callOnce(ctx, "refund", call{Payment: payment, Cents: outcome.RefundedCents})
	}
	return outcome, err
}

// isApproved may wait for days. The run takes no memory meanwhile.
func isApproved(ctx context.Context, order Order) bool {
	if order.cents() <= approvalAbove {
		return true
	}
	decision, ok := decided.Wait(ctx, "approval", order.ID, approvalTimeout)
	return ok && decision.Approved
}

// shipItems ships the items side by side, and counts those that fail towards a refund.
func (s *shop) shipItems(ctx context.Context, items []Item) (Outcome, error) {
	parcels, err := flow.Map(ctx, "ship", s.shipping, items)
	_, someFailed := errors.AsType[*flow.StepError](err)
	if err != nil && !someFailed {
		return Outcome{}, err
	}
	var outcome Outcome
	for i, parcel := range parcels {
		if parcel == "" {
			outcome.RefundedCents += items[i].Cents
		} else {
			outcome.Parcels = append(outcome.Parcels, parcel)
		}
	}
	return outcome, nil
}

func (s *shop) ship(ctx context.Context, item Item) (parcel string, err error) {
	return s.callOnce(ctx, "ship", call{Item: item.Name})
}

func (s *shop) settle(ctx context.Context, _ struct{}) (settlement string, err error) {
	return s.callOnce(ctx, "settle", call{Until: flow.Tick(ctx)})
}

// callOnce is a step that calls the provider. A crash may repeat the call, but with the
// same idempotency key, so that it takes effect once.
func (s *shop) callOnce(ctx context.Context, action string, c call) (id string, err error) {
	return flow.Step(ctx, action, func(ctx context.Context) (string, error) {
		return s.provider.do(ctx, action, flow.IdempotencyKey(ctx), c)
	})
}
