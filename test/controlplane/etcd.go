package controlplane

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

type etcdEntry struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

// Stored returns all that the API server keeps in etcd, by key.
func (c *ControlPlane) Stored() (map[string][]byte, error) {
	var answer struct {
		Entries []etcdEntry `json:"kvs"`
	}
	everything := map[string][]byte{"key": []byte("/registry/"), "range_end": []byte("/registry0")}
	if err := c.callEtcd("range", everything, &answer); err != nil {
		return nil, err
	}
	stored := map[string][]byte{}
	for _, entry := range answer.Entries {
		stored[string(entry.Key)] = entry.Value
	}
	return stored, nil
}

// Store writes objects' JSON straight into etcd, by key. Unlike a request to the API server, that keeps an object's
// UID, its managedFields and its status.
func (c *ControlPlane) Store(objects map[string][]byte) error {
	const perTransaction = 100 // etcd refuses more than 128.
	var puts []map[string]etcdEntry
	for key, object := range objects {
		puts = append(puts, map[string]etcdEntry{"requestPut": {Key: []byte(key), Value: object}})
	}
	for batch := range slices.Chunk(puts, perTransaction) {
		if err := c.callEtcd("txn", map[string]any{"success": batch}, &struct{}{}); err != nil {
			return err
		}
	}
	return nil
}

func (c *ControlPlane) callEtcd(method string, request, answer any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	response, err := http.Post(c.EtcdURL()+"/v3/kv/"+method, "application/json", bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("calling etcd: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("etcd answers a %s with %s", method, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}
