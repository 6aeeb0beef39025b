package pgtest

import (
	"bytes"
	"cmp"
	"errors"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// A Proxy stands between clients and a server on loopback, as a network does.
type Proxy struct {
	// URL leads to the database through the proxy.
	URL string

	server      string // host and port
	delay       time.Duration
	listener    net.Listener
	connections sync.WaitGroup
	roundTrips  atomic.Int64
	dropAnswers atomic.Bool
}

// NewProxy starts a proxy to a database, which delays everything that clients send.
func NewProxy(database string, delay time.Duration) (*Proxy, error) {
	u, err := url.Parse(database)
	if err != nil {
		return nil, errors.New("the database's URL cannot be read")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{server: hostAndPort(u), delay: delay, listener: listener}
	u.Host = listener.Addr().String()
	p.URL = u.String()
	p.connections.Go(p.accept)
	return p, nil
}

func hostAndPort(u *url.URL) string { return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "5432")) }

// RoundTrips returns how many requests the server has begun to answer.
func (p *Proxy) RoundTrips() int64 { return p.roundTrips.Load() }

// DropAnswers sets whether the proxy closes a connection instead of passing an answer on.
func (p *Proxy) DropAnswers(drop bool) { p.dropAnswers.Store(drop) }

// Close stops the proxy, once its clients have closed their connections.
func (p *Proxy) Close() error {
	err := p.listener.Close()
	p.connections.Wait()
	return err
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.connections.Go(func() { p.serve(client) })
	}
}

// A packet is what one read got from a client.
type packet struct {
	data []byte
	due  time.Time
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		return
	}
	// Packets travel side by side, so a long request is delayed only once.
	inFlight := make(chan packet, 256)
	p.connections.Go(func() {
		defer close(inFlight)
		eachRead(client, func(data []byte) bool {
			inFlight <- packet{data: bytes.Clone(data), due: time.Now().Add(p.delay)}
			return true
		})
	})
	var asked atomic.Bool
	p.connections.Go(func() {
		defer server.Close()
		for next := range inFlight {
			time.Sleep(time.Until(next.due))
			asked.Store(true)
			_, _ = server.Write(next.data) // if the server is gone, the read below ends too
		}
	})
	eachRead(server, func(data []byte) bool {
		if p.dropAnswers.Load() {
			return false
		}
		if asked.Swap(false) {
			p.roundTrips.Add(1)
		}
		_, err := client.Write(data)
		return err == nil
	})
}

// eachRead passes what arrives on conn to use, until that returns false or conn ends.
func eachRead(conn net.Conn, use func([]byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := conn.Read(buffer)
		if err != nil || !use(buffer[:n]) {
			return
		}
	}
}
