//go:build conformance

package conformance

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A controlPlane is a throwaway Kubernetes on loopback, whose nodes exist only as API objects.
type controlPlane struct {
	t          *testing.T
	dir        string
	url, token string
	client     *http.Client
}

// startControlPlane starts the API server, with further admission plugins, and the scheduler.
func startControlPlane(t *testing.T, plugins string) *controlPlane {
	t.Helper()
	port := freePort(t)
	c := &controlPlane{t: t, dir: t.TempDir(), url: "https://127.0.0.1:" + port, token: rand.Text(),
		client: &http.Client{
			Timeout:   time.Minute,
			Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
			// The server signs its own certificate.
		}}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	keyFile := c.write("sa.key",
		string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	etcd := "http://127.0.0.1:" + freePort(t)
	peer := "http://127.0.0.1:" + freePort(t)
	c.spawn("etcd", "--data-dir="+filepath.Join(c.dir, "etcd"), "--unsafe-no-fsync", "--listen-client-urls="+etcd,
		"--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	// No kubelet will ever report the nodes ready, so the not-ready taint must not be added.
	c.spawn("kube-apiserver", "--etcd-servers="+etcd, "--cert-dir="+c.dir, "--secure-port="+port,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--token-auth-file="+c.write("tokens", c.token+",admin,1,system:masters\n"), "--service-account-issuer=local",
		"--service-account-key-file="+keyFile, "--service-account-signing-key-file="+keyFile,
		"--service-cluster-ip-range=10.96.0.0/16",
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
		"--enable-admission-plugins="+plugins)
	c.await("the API server to start", func() bool {
		return c.call(http.MethodGet, "/api/v1/namespaces/default", nil, nil) == nil
	})

	kubeconfig := c.write("kubeconfig", fmt.Sprintf(`
apiVersion: v1
kind: Config
current-context: c
clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: c, user: {token: %q}}]
contexts: [{name: c, context: {cluster: c, user: c}}]
`, c.url, c.token))
	c.spawn("kube-scheduler", "--secure-port=0", "--config="+c.write("scheduler.yaml", fmt.Sprintf(`
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: %q, qps: 1000, burst: 1000}
leaderElection: {leaderElect: false}
podMaxBackoffSeconds: 1
`, kubeconfig)))
	return c
}

func (c *controlPlane) startControllers() {
	c.spawn("kube-controller-manager", "--kubeconfig="+filepath.Join(c.dir, "kubeconfig"), "--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=1000", "--kube-api-burst=1000", "--pvclaimbinder-sync-period=1s",
		"--horizontal-pod-autoscaler-sync-period=1s",
		"--controllers=deployment,replicaset,statefulset,daemonset,persistentvolume-binder,"+
			"resourcequota,horizontalpodautoscaling")
}

// freePort returns a port below the ephemeral range, where no outgoing connection can take it first.
func freePort(t *testing.T) string {
	t.Helper()
	for range 100 {
		port := fmt.Sprint(20000 + mathrand.IntN(12000))
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil && listener.Close() == nil {
			return port
		}
	}
	t.Fatal("no free port")
	return ""
}

func (c *controlPlane) write(name, text string) string {
	path := filepath.Join(c.dir, name)
	c.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (c *controlPlane) spawn(program string, arguments ...string) {
	log, err := os.Create(filepath.Join(c.dir, program+".log"))
	c.must(err)
	ctx := c.t.Context()
	// A test that times out runs no cleanup, so the programs must be gone before it does.
	if deadline, limited := c.t.Deadline(); limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-5*time.Second))
		c.t.Cleanup(cancel)
	}
	command := exec.CommandContext(ctx, program, arguments...)
	command.Stdout = log
	command.Stderr = log
	if err := command.Start(); err != nil {
		c.t.Fatalf("%v; install it with: micromamba create -y -p DIR -c conda-forge kubernetes-server etcd", err)
	}
	c.t.Cleanup(func() {
		_ = command.Wait()
		_ = log.Close() // The end of the test's context has killed it.
		if text, _ := os.ReadFile(log.Name()); c.t.Failed() && testing.Verbose() {
			c.t.Logf("%s ended with: %s", program, text[max(0, len(text)-500):])
		}
	})
}

func (c *controlPlane) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// await polls until something is true, quickly at first.
func (c *controlPlane) await(what string, done func() bool) {
	c.t.Helper()
	deadline := time.Now().Add(3 * time.Minute)
	for pause := 2 * time.Millisecond; !done(); pause = min(2*pause, 500*time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatal("gave up waiting for " + what)
		}
		time.Sleep(pause)
	}
}

// A refusal is the API server's answer to a request that it did not carry out.
type refusal struct{ metav1.Status }

func (r *refusal) Error() string { return r.Message }

func (c *controlPlane) call(method, path string, body, reply any) error {
	var text []byte
	if body != nil {
		var err error
		text, err = json.Marshal(body)
		if err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}}
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	text, err = io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode >= http.StatusBadRequest {
		refused := &refusal{}
		_ = json.Unmarshal(text, &refused.Status) // An answer that is no Status still is a refusal.
		return refused
	}
	if reply == nil {
		return nil
	}
	return json.Unmarshal(text, reply)
}
