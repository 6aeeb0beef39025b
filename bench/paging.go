package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"
)

// comparePaging measures idle memory, and the time from a request in to a message out.
func comparePaging(ctx context.Context, o options) ([]target, error) {
	env := newStandIns()
	defer env.close()
	s, err := newSender(env, o.payload, 10<<10) // an issue's usual size
	if err != nil {
		return nil, err
	}
	pager, err := env.servePager(ctx, o, "paging", unpaced)
	if err != nil {
		return nil, err
	}
	defer pager.stop()
	peer, err := env.serveAlertmanager(o, "paging")
	if err != nil {
		return nil, err
	}
	defer peer.stop()

	time.Sleep(2 * time.Second)
	pagerMemory, err := pager.megabytes("VmRSS")
	if err != nil {
		return nil, err
	}
	peerMemory, err := peer.megabytes("VmRSS")
	if err != nil {
		return nil, err
	}

	causes := []func() error{
		func() error { return s.send(pager.url) },
		func() error { return env.alert(peer, rand.Text(), "warning") },
	}
	times, err := interleave(200*o.rounds, causes, func(cause func() error) (time.Duration, error) {
		time.Sleep(3 * time.Millisecond) // each request meets a server at rest
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return env.timeToMessage(cause)
	})
	if err != nil {
		return nil, err
	}
	fmt.Println("\nRequest in to message out   median      p99   idle memory")
	memory := []float64{pagerMemory, peerMemory}
	for i, name := range []string{"pager", "Alertmanager"} {
		slices.Sort(times[i])
		p99 := times[i][len(times[i])*99/100]
		fmt.Printf("  %-22s %6.2f ms %5.2f ms %10.1f MB\n", name, millis(median(times[i])), millis(p99), memory[i])
	}
	return []target{
		atMost("request in to message out, against Alertmanager", millis(median(times[0]))/millis(median(times[1])), 3),
		atMost("idle memory, against Alertmanager", pagerMemory/peerMemory, 1),
	}, nil
}
