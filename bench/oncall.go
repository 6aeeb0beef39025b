package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"golang.org/x/sync/errgroup"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

const (
	digestTurns  = 500
	pageWait     = time.Minute // the least that the settings allow
	stormEvery   = 20 * time.Millisecond
	longestText  = 4096 // that Telegram takes, in UTF-16 units
	onCallPeople = "PAGER_ONCALL_PEOPLE=maintainer"
)

// measureOnCall times a digest of many turns, and pages during a storm with many items stored.
func measureOnCall(ctx context.Context, o options) ([]target, error) {
	digest, err := measureDigest(ctx, o)
	if err != nil {
		return nil, fmt.Errorf("the digest: %w", err)
	}
	pages, err := measurePages(ctx, o)
	if err != nil {
		return nil, fmt.Errorf("the pages: %w", err)
	}
	return append(digest, pages...), nil
}

func measureDigest(ctx context.Context, o options) ([]target, error) {
	f, err := newFilledPager(ctx, o, "digest", digestTurns)
	if err != nil {
		return nil, err
	}
	defer f.close()
	asked := time.Now()
	f.standIns.telegram.Say(person(), chat, 0, "/digest")
	sends, err := f.waitForSends(ctx, "Digest", 1)
	if err != nil {
		return nil, err
	}
	text := sends[0].Params["text"]
	for _, message := range f.standIns.telegram.Shown(chat) {
		if message.HTML == text {
			text = message.Text
		}
	}
	listed, length := strings.Count(text, "•"), len(utf16.Encode([]rune(text)))
	var leftOut int
	_, rest, _ := strings.Cut(text, "\nand ")
	if _, err := fmt.Sscanf(rest, "%d more", &leftOut); err != nil {
		return nil, fmt.Errorf("it does not say what it leaves out: %w", err)
	}
	fmt.Printf("\nA digest of %d turns took %.0f ms. It lists %d, and says that it leaves out %d\n",
		digestTurns, millis(sends[0].At.Sub(asked)), listed, leftOut)
	return []target{
		atMost(fmt.Sprintf("length of a digest of %d turns", digestTurns), float64(length), longestText),
		atLeast("turns that it lists or counts", float64(listed+leftOut), digestTurns),
	}, nil
}

// measurePages has a practice card escalate under Telegram's limits, while issues pour in.
// The first page is due when the card has been sent, and the second a minute after the first.
func measurePages(ctx context.Context, o options) ([]target, error) {
	f, err := newFilledPager(ctx, o, "pages", o.items)
	if err != nil {
		return nil, err
	}
	defer f.close()
	if err := f.restart(ctx, onCallPeople, fmt.Sprint("PAGER_ONCALL_WAIT=", pageWait)); err != nil {
		return nil, err
	}
	telegram := f.standIns.telegram
	telegram.SetLimits(true)
	telegram.Join(chat, person())
	telegram.Start(person())
	time.Sleep(2 * time.Second) // for the answer to that

	stormCtx, endStorm := context.WithCancel(ctx)
	var storm errgroup.Group
	storm.Go(func() error {
		for ; stormCtx.Err() == nil; time.Sleep(stormEvery) {
			if err := f.sender.send(f.process.url); err != nil {
				return err
			}
		}
		return nil
	})
	time.Sleep(2 * time.Second)
	telegram.Say(person(), chat, 0, "/oncall test")
	sends, err := f.waitForSends(ctx, "Practice card", 3) // the card, and two pages
	endStorm()
	if err := errors.Join(err, storm.Wait()); err != nil {
		return nil, err
	}
	first, second := sends[1].At.Sub(sends[0].At), sends[2].At.Sub(sends[1].At)-pageWait
	fmt.Printf("In a storm, with %d items stored, the first page left %.0f ms after it was due, and the second %.0f ms\n",
		o.items, millis(first), millis(second))
	return []target{atMost("seconds from a page's being due to its leaving", max(first, second).Seconds(), 1)}, nil
}

// waitForSends returns the messages with a text that Telegram has taken, once there are n.
func (f *filledPager) waitForSends(ctx context.Context, text string, n int) (sends []fakegram.Call, err error) {
	ctx, cancel := context.WithTimeout(ctx, waitLimit+pageWait)
	defer cancel()
	err = f.standIns.telegram.Wait(ctx, func() bool {
		sends = slices.DeleteFunc(f.standIns.telegram.Calls("sendMessage"), func(call fakegram.Call) bool {
			return call.Code != http.StatusOK || !strings.Contains(call.Params["text"], text)
		})
		return len(sends) >= n
	})
	return sends, err
}
