package auth

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/ecr"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
)

const (
	awsRoleAnnotation     = "eks.amazonaws.com/role-arn"
	awsAudienceAnnotation = "eks.amazonaws.com/audience"

	// awsRegion admits no s3, under which anyone can have a bucket of any name.
	awsRegion = `([a-z]+(?:-[a-z]+)+-\d+)`
)

var (
	// ecrHosts has the region in its first or second group.
	ecrHosts = regexp.MustCompile(`^\d{12}\.dkr(?:\.ecr(?:-fips)?\.` + awsRegion + `\.amazonaws\.(?:com|com\.cn|eu)` +
		`|-ecr(?:-fips)?\.` + awsRegion + `\.on\.(?:aws|amazonwebservices\.com\.cn))$`)
	roleARN = regexp.MustCompile(`^arn:aws[-a-z]*:iam::\d+:role/[\w+=,.@/-]+$`)
)

func (i *Identity) loginToECR(ctx context.Context, host string, _ *http.Client) (Login, error) {
	match := ecrHosts.FindStringSubmatch((&url.URL{Host: host}).Hostname())
	settings, err := i.awsConfig(ctx, match[1]+match[2])
	if err != nil {
		return Login{}, err
	}
	answer, err := ecr.NewFromConfig(settings).GetAuthorizationToken(ctx, &ecr.GetAuthorizationTokenInput{})
	if err != nil {
		return Login{}, awsFailed("ECR", err,
			"gives "+i.holder()+" no login; grant its role the permission ecr:GetAuthorizationToken")
	}
	for _, data := range answer.AuthorizationData {
		pair, _ := base64.StdEncoding.DecodeString(aws.ToString(data.AuthorizationToken)) // No colon is found then.
		if username, password, found := strings.Cut(string(pair), ":"); found {
			return Login{Username: username, Password: password, Expires: aws.ToTime(data.ExpiresAt)}, nil
		}
	}
	return Login{}, failed("ECR", http.StatusOK, nil, "")
}

// awsConfig returns the SDK's settings from the environment, with credentials that have been obtained.
func (i *Identity) awsConfig(ctx context.Context, region string) (aws.Config, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(region), config.WithLogger(logging.Nop{}), config.WithRetryMaxAttempts(1),
		config.WithDefaultsMode(aws.DefaultsModeStandard), // The mode auto would ask the metadata service.
	}
	if i.Account != nil {
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	settings, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return settings, blockedf("the AWS settings cannot be used; check the variables that start with AWS_, " +
			"and the files that they name")
	}
	provider, role := settings.Credentials, "the role"
	if i.Account != nil {
		if provider, role, err = i.Account.assumeRole(ctx, settings); err != nil {
			return settings, err
		}
	} else if aws.IsCredentialsProvider(provider, (*ec2rolecreds.Provider)(nil)) {
		// That is the end of the chain: the node's role, which is no workload's identity.
		return settings, i.noCredentials("set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
			"give its ServiceAccount the annotation "+awsRoleAnnotation+" or a Pod Identity association")
	}
	obtained, err := provider.Retrieve(ctx)
	if err != nil {
		return settings, i.noAWSCredentials(role, err)
	}
	settings.Credentials = credentials.StaticCredentialsProvider{Value: obtained}
	return settings, nil
}

func (i *Identity) noAWSCredentials(role string, err error) error {
	operation, _ := errors.AsType[*smithy.OperationError](err)
	switch {
	case operation == nil || i.Personal && operation.ServiceID != sts.ServiceID:
		return blockedf("the AWS credentials of %s cannot be read or have expired; renew them, and check the "+
			"variables that start with AWS_", i.holder())
	case operation.ServiceID != sts.ServiceID:
		return awsFailed("the Pod Identity agent", err,
			"gives the operator no credentials; check its association, and the role's trust policy")
	case awsCode(err) == "InvalidIdentityToken":
		return blockedf("STS does not trust the cluster's tokens; add the cluster's issuer to IAM as an OIDC " +
			"provider with the audience sts.amazonaws.com, and name that in the role's trust policy")
	}
	return awsFailed("STS", err, fmt.Sprintf("does not let %s assume %s; check that the role exists, and that its "+
		"trust policy allows sts:AssumeRoleWithWebIdentity to that subject", i.subject(), role))
}

func (a *Account) assumeRole(ctx context.Context, settings aws.Config) (aws.CredentialsProvider, string, error) {
	role, err := a.annotation(awsRoleAnnotation, roleARN, "the ARN of an IAM role")
	if err != nil {
		return nil, "", err
	}
	token, err := a.Token(ctx, cmp.Or(a.Annotations[awsAudienceAnnotation], "sts.amazonaws.com"))
	if err != nil {
		return nil, "", err
	}
	// CloudTrail shows the name, which may have 64 characters.
	named := func(o *stscreds.WebIdentityRoleOptions) {
		o.RoleSessionName = fmt.Sprintf("%.64s", "platformbundle."+a.Namespace+"."+a.Name)
	}
	return stscreds.NewWebIdentityRoleProvider(sts.NewFromConfig(settings), role, webToken(token), named), role, nil
}

type webToken string

func (t webToken) GetIdentityToken() ([]byte, error) { return []byte(t), nil }

func awsCode(err error) string {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return answer.ErrorCode()
	}
	return ""
}

func awsFailed(service string, err error, refusal string) error {
	status := 0
	if answer, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		status = answer.HTTPStatusCode()
	}
	// These come with the status 400.
	if code := awsCode(err); strings.HasPrefix(code, "Throttling") || code == "IDPCommunicationError" {
		status = http.StatusTooManyRequests
	}
	return failed(service, status, err, refusal)
}
