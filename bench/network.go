package main

import (
	"context"
	"fmt"
	"time"
)

// measureOnNetwork measures pager with its PostgreSQL a millisecond away.
func measureOnNetwork(ctx context.Context, o options) ([]target, error) {
	var toCard, rate float64
	err := withPagerOnNetwork(ctx, o, []string{unpaced}, func(s *sender, p *process) error {
		times, err := medianOfRounds(50*o.rounds, []*process{p}, func(p *process) (float64, error) {
			time.Sleep(20 * time.Millisecond) // each request meets a server at rest
			took, err := s.standIns.timeToMessage(func() error { return s.send(p.url) })
			return millis(took), err
		})
		if err == nil {
			toCard = times[0]
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = withPagerOnNetwork(ctx, o, nil, func(s *sender, p *process) error {
		rates, err := medianRates(o, s.webhooksTo(ctx, p.url))
		if err == nil {
			rate = rates[0]
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	fmt.Printf("\npager with PostgreSQL %v away: %.0f webhooks a second; a card after %.1f ms\n", networkDelay, rate, toCard)
	return []target{
		atLeast("network: webhooks a second", rate, 1000),
		atMost("network: request in to message out, in ms", toCard, 25),
	}, nil
}

// withPagerOnNetwork calls use with a new pager, and a sender of 20 KB webhooks.
func withPagerOnNetwork(ctx context.Context, o options, settings []string, use func(*sender, *process) error) error {
	env := newStandIns()
	defer env.close()
	s, err := newSender(env, o.payload, 20<<10)
	if err != nil {
		return err
	}
	return o.withPlace(ctx, onNetwork, func(database place) error {
		p, err := env.servePager(ctx, o, "network", append(settings, "PAGER_DATABASE="+database.url)...)
		if err != nil {
			return err
		}
		defer p.stop()
		return use(s, p)
	})
}
